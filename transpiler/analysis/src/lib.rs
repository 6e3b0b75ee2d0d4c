//! What can be proved or predicted about a program.
