//! The standard exceptions.

php2rs::export! {
    classes: [
        LogicException, BadFunctionCallException, BadMethodCallException, DomainException, InvalidArgumentException,
        LengthException, OutOfRangeException, RuntimeException, OutOfBoundsException, OverflowException,
        RangeException, UnderflowException, UnexpectedValueException,
    ],
}

php2rs::exceptions! {
    LogicException: "Exception",
    BadFunctionCallException: "LogicException",
    BadMethodCallException: "BadFunctionCallException",
    DomainException: "LogicException",
    InvalidArgumentException: "LogicException",
    LengthException: "LogicException",
    OutOfRangeException: "LogicException",
    RuntimeException: "Exception",
    OutOfBoundsException: "RuntimeException",
    OverflowException: "RuntimeException",
    RangeException: "RuntimeException",
    UnderflowException: "RuntimeException",
    UnexpectedValueException: "RuntimeException",
}
