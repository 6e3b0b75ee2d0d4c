//! The encodings and their names.

use encoding_rs::{BIG5_INIT, EUC_JP_INIT, EUC_KR_INIT, GB18030_INIT, GBK_INIT, SHIFT_JIS_INIT, WINDOWS_1254_INIT};

use crate::table::CodePage;
use crate::{Encoding, Form, Jis, Kana, Order, Utf7, Wide};

type Names = &'static [&'static str];

const fn listed(name: &'static str, mime_name: Option<&'static str>, aliases: Names, form: Form) -> Encoding {
    Encoding { name, mime_name, aliases, is_listed: true, form }
}

const fn unlisted(name: &'static str, aliases: Names, form: Form) -> Encoding {
    Encoding { is_listed: false, ..listed(name, None, aliases, form) }
}

macro_rules! page {
    ($base:ident $(, $change:expr)*) => {{
        static PAGE: CodePage = CodePage::new(&encoding_rs::$base, &[$($change),*]);
        Form::Page(&PAGE)
    }};
}

static LATIN_5: CodePage = CodePage::new(&WINDOWS_1254_INIT, &[]).with_controls();
// The standard Japanese encodings lack Microsoft's rows, and map six characters otherwise.
static SJIS: CodePage = CodePage::double(
    &SHIFT_JIS_INIT,
    &[0x81..=0x9f, 0xe0..=0xef],
    |code| code != 0x80 && code >> 8 != 0x87 && code < 0xeb00,
    &[(0x8160, "〜‖"), (0x817c, "−"), (0x8191, "¢£"), (0x81ca, "¬")],
)
.corrected(include_str!("../corrections/SJIS.txt"));
pub(crate) static EUC_JP: CodePage = CodePage::double(
    &EUC_JP_INIT,
    &[0x8e..=0x8f, 0xa1..=0xfe],
    |code| !matches!(code >> 8, 0xad | 0xf5..=0xfe),
    &[(0xa1c1, "〜‖"), (0xa1dd, "−"), (0xa1f1, "¢£"), (0xa2cc, "¬")],
)
.corrected(include_str!("../corrections/EUC-JP.txt"));
static CP932: CodePage = CodePage::double(&SHIFT_JIS_INIT, &[0x81..=0x9f, 0xe0..=0xfc], |code| code != 0x80, &[])
    .corrected(include_str!("../corrections/CP932.txt"));
static SJIS_WIN: CodePage = CodePage::double(&SHIFT_JIS_INIT, &[0x81..=0x9f, 0xe0..=0xfc], |code| code != 0x80, &[])
    .corrected(include_str!("../corrections/SJIS-win.txt"));
static EUC_JP_WIN: CodePage = CodePage::double(&EUC_JP_INIT, &[0x8e..=0x8f, 0xa1..=0xfe], |_| true, &[])
    .corrected(include_str!("../corrections/eucJP-win.txt"));
pub(crate) static CP51932: CodePage =
    CodePage::double(&EUC_JP_INIT, &[0x8e..=0x8e, 0xa1..=0xfe], |code| code <= 0xffff, &[])
        .corrected(include_str!("../corrections/CP51932.txt"));
static GB18030: CodePage = CodePage::double(&GB18030_INIT, &[0x81..=0xfe], |code| code != 0x80, &[]);
static CP936: CodePage =
    CodePage::double(&GBK_INIT, &[0x81..=0xfe], |_| true, &[]).corrected(include_str!("../corrections/CP936.txt"));
pub(crate) static EUC_CN: CodePage = CodePage::double(
    &GBK_INIT,
    &[0xa1..=0xa9, 0xb0..=0xf7],
    |code| code > 0xff && code & 0xff > 0xa0,
    &[(0xa1a4, "・"), (0xa1aa, "―")],
)
.corrected(include_str!("../corrections/EUC-CN.txt"));
static BIG5: CodePage = CodePage::double(&BIG5_INIT, &[0xa1..=0xc7, 0xc9..=0xf9], |_| true, &[])
    .corrected(include_str!("../corrections/BIG-5.txt"));
static CP950: CodePage = CodePage::double(&BIG5_INIT, &[0x81..=0xfe], |code| matches!(code >> 8, 0xa1..=0xf9), &[])
    .corrected(include_str!("../corrections/CP950.txt"));
pub(crate) static EUC_KR: CodePage =
    CodePage::double(&EUC_KR_INIT, &[0xa1..=0xac, 0xb0..=0xc8, 0xca..=0xfd], |code| code & 0xff > 0xa0, &[]);
static UHC: CodePage = CodePage::double(&EUC_KR_INIT, &[0x81..=0xfd], |_| true, &[]);
static ARMSCII_8: CodePage =
    CodePage::new(&WINDOWS_1254_INIT, &[]).with_controls().corrected(include_str!("../corrections/ArmSCII-8.txt"));
static EUC_TW: CodePage = CodePage::double(
    &encoding_rs::X_USER_DEFINED_INIT,
    &[0x8e..=0x8e, 0xa1..=0xa6, 0xc2..=0xc2, 0xc4..=0xfd],
    |_| false,
    &[],
)
.corrected(include_str!("../corrections/EUC-TW.txt"));
static WINDOWS_1251: CodePage =
    CodePage::new(&encoding_rs::WINDOWS_1251_INIT, &[]).corrected(include_str!("../corrections/Windows-1251.txt"));
static WINDOWS_1254: CodePage =
    CodePage::new(&WINDOWS_1254_INIT, &[]).corrected(include_str!("../corrections/Windows-1254.txt"));

const CP850: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒáíóúñÑªº¿®¬½¼¡«»░▒▓│┤ÁÂÀ©╣║╗╝¢¥┐\
    └┴┬├─┼ãÃ╚╔╩╦╠═╬¤ðÐÊËÈıÍÎÏ┘┌█▄¦Ì▀ÓßÔÒõÕµþÞÚÛÙýÝ¯´\u{ad}±‗¾¶§÷¸°¨·¹³²■\u{a0}";
const CP437: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐\
    └┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{a0}";

pub static UTF_8: &Encoding = &ENCODINGS[18];
pub static ASCII: &Encoding = &ENCODINGS[21];

/// In the order of `mb_list_encodings`.
#[rustfmt::skip]
pub static ENCODINGS: [Encoding; 77] = [
    listed("BASE64", Some("BASE64"), &[], Form::Latin1),
    listed("UUENCODE", Some("x-uuencode"), &[], Form::Latin1),
    listed("HTML-ENTITIES", Some("HTML-ENTITIES"), &["HTML", "html"], Form::Latin1),
    listed("Quoted-Printable", Some("Quoted-Printable"), &["qprint"], Form::Latin1),
    listed("7bit", Some("7bit"), &[], Form::Ascii),
    listed("8bit", Some("8bit"), &["binary"], Form::Latin1),
    listed("UCS-4", Some("UCS-4"), &["ISO-10646-UCS-4", "UCS4"], Form::Wide(Wide::Ucs4, Order::Marked)),
    listed("UCS-4BE", Some("UCS-4BE"), &["byte4be"], Form::Wide(Wide::Ucs4, Order::Big)),
    listed("UCS-4LE", Some("UCS-4LE"), &["byte4le"], Form::Wide(Wide::Ucs4, Order::Little)),
    listed("UCS-2", Some("UCS-2"), &["ISO-10646-UCS-2", "UCS2", "UNICODE"], Form::Wide(Wide::Ucs2, Order::Marked)),
    listed("UCS-2BE", Some("UCS-2BE"), &["byte2be"], Form::Wide(Wide::Ucs2, Order::Big)),
    listed("UCS-2LE", Some("UCS-2LE"), &["byte2le"], Form::Wide(Wide::Ucs2, Order::Little)),
    listed("UTF-32", Some("UTF-32"), &["utf32"], Form::Wide(Wide::Utf32, Order::Marked)),
    listed("UTF-32BE", Some("UTF-32BE"), &[], Form::Wide(Wide::Utf32, Order::Big)),
    listed("UTF-32LE", Some("UTF-32LE"), &[], Form::Wide(Wide::Utf32, Order::Little)),
    listed("UTF-16", Some("UTF-16"), &["utf16"], Form::Wide(Wide::Utf16, Order::Marked)),
    listed("UTF-16BE", Some("UTF-16BE"), &[], Form::Wide(Wide::Utf16, Order::Big)),
    listed("UTF-16LE", Some("UTF-16LE"), &[], Form::Wide(Wide::Utf16, Order::Little)),
    listed("UTF-8", Some("UTF-8"), &["utf8"], Form::Utf8),
    listed("UTF-7", Some("UTF-7"), &["utf7"], Form::Utf7(Utf7::Plain)),
    listed("UTF7-IMAP", None, &["mUTF-7"], Form::Utf7(Utf7::Imap)),
    listed("ASCII", Some("US-ASCII"), &["ANSI_X3.4-1968", "iso-ir-6", "ANSI_X3.4-1986", "ISO_646.irv:1991", "US-ASCII", "ISO646-US", "us", "IBM367", "IBM-367", "cp367", "csASCII"], Form::Ascii),
    listed("EUC-JP", Some("EUC-JP"), &["EUC", "EUC_JP", "eucJP", "x-euc-jp"], Form::Page(&EUC_JP)),
    listed("SJIS", Some("Shift_JIS"), &["x-sjis", "SHIFT-JIS"], Form::Page(&SJIS)),
    listed("eucJP-win", Some("EUC-JP"), &["eucJP-open", "eucJP-ms"], Form::Page(&EUC_JP_WIN)),
    listed("CP932", Some("Shift_JIS"), &["MS932", "Windows-31J", "MS_Kanji"], Form::Page(&CP932)),
    listed("SJIS-win", Some("Shift_JIS"), &["SJIS-ms", "SJIS-open"], Form::Page(&SJIS_WIN)),
    listed("CP51932", Some("CP51932"), &["cp51932"], Form::Page(&CP51932)),
    listed("JIS", Some("ISO-2022-JP"), &[], Form::Jis(Jis::Extended)),
    listed("ISO-2022-JP", Some("ISO-2022-JP"), &[], Form::Jis(Jis::Standard)),
    listed("ISO-2022-JP-MS", Some("ISO-2022-JP"), &["ISO2022JPMS"], Form::Jis(Jis::Windows(Kana::Escaped))),
    listed("GB18030", Some("GB18030"), &["gb-18030", "gb-18030-2000"], Form::Page(&GB18030)),
    listed("GB18030-2022", Some("GB18030-2022"), &[], Form::Page(&GB18030)),
    listed("Windows-1252", Some("Windows-1252"), &["cp1252"], page!(WINDOWS_1252_INIT)),
    listed("Windows-1254", Some("Windows-1254"), &["CP1254", "CP-1254", "WINDOWS-1254"], Form::Page(&WINDOWS_1254)),
    listed("ISO-8859-1", Some("ISO-8859-1"), &["ISO8859-1", "latin1"], Form::Latin1),
    listed("ISO-8859-2", Some("ISO-8859-2"), &["ISO8859-2", "latin2"], page!(ISO_8859_2_INIT)),
    listed("ISO-8859-3", Some("ISO-8859-3"), &["ISO8859-3", "latin3"], page!(ISO_8859_3_INIT)),
    listed("ISO-8859-4", Some("ISO-8859-4"), &["ISO8859-4", "latin4"], page!(ISO_8859_4_INIT)),
    listed("ISO-8859-5", Some("ISO-8859-5"), &["ISO8859-5", "cyrillic"], page!(ISO_8859_5_INIT)),
    listed("ISO-8859-6", Some("ISO-8859-6"), &["ISO8859-6", "arabic"], page!(ISO_8859_6_INIT)),
    listed("ISO-8859-7", Some("ISO-8859-7"), &["ISO8859-7", "greek"], page!(ISO_8859_7_INIT)),
    listed("ISO-8859-8", Some("ISO-8859-8"), &["ISO8859-8", "hebrew"], page!(ISO_8859_8_INIT)),
    listed("ISO-8859-9", Some("ISO-8859-9"), &["ISO8859-9", "latin5"], Form::Page(&LATIN_5)),
    listed("ISO-8859-10", Some("ISO-8859-10"), &["ISO8859-10", "latin6"], page!(ISO_8859_10_INIT)),
    listed("ISO-8859-13", Some("ISO-8859-13"), &["ISO8859-13"], page!(ISO_8859_13_INIT)),
    listed("ISO-8859-14", Some("ISO-8859-14"), &["ISO8859-14", "latin8"], page!(ISO_8859_14_INIT)),
    listed("ISO-8859-15", Some("ISO-8859-15"), &["ISO8859-15"], page!(ISO_8859_15_INIT)),
    listed("ISO-8859-16", Some("ISO-8859-16"), &["ISO8859-16"], page!(ISO_8859_16_INIT)),
    listed("EUC-CN", Some("CN-GB"), &["CN-GB", "EUC_CN", "eucCN", "x-euc-cn", "gb2312"], Form::Page(&EUC_CN)),
    listed("CP936", Some("CP936"), &["CP-936", "GBK"], Form::Page(&CP936)),
    listed("HZ", Some("HZ-GB-2312"), &[], Form::Hz),
    listed("EUC-TW", Some("EUC-TW"), &["EUC_TW", "eucTW", "x-euc-tw"], Form::Page(&EUC_TW)),
    listed("BIG-5", Some("BIG5"), &["CN-BIG5", "BIG-FIVE", "BIGFIVE"], Form::Page(&BIG5)),
    listed("CP950", Some("BIG5"), &[], Form::Page(&CP950)),
    listed("EUC-KR", Some("EUC-KR"), &["EUC_KR", "eucKR", "x-euc-kr"], Form::Page(&EUC_KR)),
    listed("UHC", Some("UHC"), &["CP949"], Form::Page(&UHC)),
    listed("ISO-2022-KR", Some("ISO-2022-KR"), &[], Form::Iso2022Kr),
    listed("Windows-1251", Some("Windows-1251"), &["CP1251", "CP-1251", "WINDOWS-1251"], Form::Page(&WINDOWS_1251)),
    listed("CP866", Some("CP866"), &["CP-866", "IBM866", "IBM-866"], page!(IBM866_INIT)),
    listed("KOI8-R", Some("KOI8-R"), &["KOI8R"], page!(KOI8_R_INIT)),
    listed("KOI8-U", Some("KOI8-U"), &["KOI8U"], page!(KOI8_U_INIT, (0xae, "╝"), (0xbe, "╬"))),
    listed("ArmSCII-8", Some("ArmSCII-8"), &["ArmSCII8", "ARMSCII-8", "ARMSCII8"], Form::Page(&ARMSCII_8)),
    listed("CP850", Some("CP850"), &["CP-850", "IBM850", "IBM-850"], page!(X_USER_DEFINED_INIT, (0x80, CP850))),
    listed("CP50220", Some("ISO-2022-JP"), &["cp50220raw", "cp50220-raw", "JIS-ms"], Form::Jis(Jis::Windows(Kana::Widened))),
    listed("CP50221", Some("ISO-2022-JP"), &[], Form::Jis(Jis::Windows(Kana::Escaped))),
    listed("CP50222", Some("ISO-2022-JP"), &[], Form::Jis(Jis::Windows(Kana::ShiftedOut))),
    unlisted("Windows-1250", &["CP1250"], page!(WINDOWS_1250_INIT)),
    unlisted("Windows-1253", &["CP1253"], page!(WINDOWS_1253_INIT)),
    unlisted("Windows-1255", &["CP1255"], page!(WINDOWS_1255_INIT)),
    unlisted("Windows-1256", &["CP1256"], page!(WINDOWS_1256_INIT)),
    unlisted("Windows-1257", &["CP1257"], page!(WINDOWS_1257_INIT)),
    unlisted("Windows-1258", &["CP1258"], page!(WINDOWS_1258_INIT)),
    unlisted("Windows-874", &["CP874"], page!(WINDOWS_874_INIT)),
    unlisted("MACINTOSH", &["MAC", "MacRoman"], page!(MACINTOSH_INIT)),
    unlisted("MAC-CYRILLIC", &["MacCyrillic"], page!(X_MAC_CYRILLIC_INIT)),
    unlisted("CP437", &["IBM437"], page!(X_USER_DEFINED_INIT, (0x80, CP437))),
];
