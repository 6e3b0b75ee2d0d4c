//! The sizes and types of images.

use imagesize::{Compression, ImageType};
use php2rs::{Array, OrFalse, Ref, Result, Str, complain, literal, php_function, text};

use super::PathArg;
use crate::constants;
use crate::stream::wrapper::{self, Request};

constants! {
    functions: [getimagesize, getimagesizefromstring, image_type_to_mime_type, image_type_to_extension],
    ;
    IMAGETYPE_GIF = 1, IMAGETYPE_JPEG = 2, IMAGETYPE_PNG = 3, IMAGETYPE_SWF = 4, IMAGETYPE_PSD = 5,
    IMAGETYPE_BMP = 6, IMAGETYPE_TIFF_II = 7, IMAGETYPE_TIFF_MM = 8, IMAGETYPE_JPC = 9, IMAGETYPE_JP2 = 10,
    IMAGETYPE_JPX = 11, IMAGETYPE_JB2 = 12, IMAGETYPE_SWC = 13, IMAGETYPE_IFF = 14, IMAGETYPE_WBMP = 15,
    IMAGETYPE_JPEG2000 = 9, IMAGETYPE_XBM = 16, IMAGETYPE_ICO = 17, IMAGETYPE_WEBP = 18, IMAGETYPE_AVIF = 19,
    IMAGETYPE_HEIF = 20, IMAGETYPE_UNKNOWN = 0, IMAGETYPE_COUNT = 22, IMAGETYPE_SVG = 21,
}

const UNKNOWN: &str = "application/octet-stream";
const FLASH: &str = "application/x-shockwave-flash";

/// The media type and extension of each `IMAGETYPE_` constant, from 1.
const TYPES: [(&str, &str); 21] = [
    ("image/gif", ".gif"),
    ("image/jpeg", ".jpeg"),
    ("image/png", ".png"),
    (FLASH, ".swf"),
    ("image/psd", ".psd"),
    ("image/bmp", ".bmp"),
    ("image/tiff", ".tiff"),
    ("image/tiff", ".tiff"),
    (UNKNOWN, ".jpc"),
    ("image/jp2", ".jp2"),
    (UNKNOWN, ".jpx"),
    (UNKNOWN, ".jb2"),
    (FLASH, ".swf"),
    ("image/iff", ".iff"),
    ("image/vnd.wap.wbmp", ".bmp"),
    ("image/xbm", ".xbm"),
    ("image/vnd.microsoft.icon", ".ico"),
    ("image/webp", ".webp"),
    ("image/avif", ".avif"),
    ("image/heif", ".heif"),
    ("image/svg+xml", ".svg"),
];

fn names(kind: i64) -> Option<(&'static str, &'static str)> {
    TYPES.get((kind as usize).wrapping_sub(1)).copied()
}

#[php_function]
fn image_type_to_mime_type(image_type: i64) -> &'static str {
    names(image_type).map_or(UNKNOWN, |(media, _)| media)
}

#[php_function]
fn image_type_to_extension(image_type: i64, #[default(true)] include_dot: bool) -> OrFalse<&'static str> {
    OrFalse(names(image_type).map(|(_, extension)| &extension[usize::from(!include_dot)..]))
}

/// The marker and body of each segment of a JPEG's header.
fn segments(image: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    let mut rest = &image[2..];
    std::iter::from_fn(move || {
        let &[0xff, marker, high, low, ..] = rest else { return None };
        let segment = rest.split_off(..2 + usize::from(u16::from_be_bytes([high, low])))?;
        Some((marker, segment.get(4..)?)).filter(|_| marker != 0xda)
    })
}

fn measure(image: &[u8], extras: &mut Array) -> Option<Array> {
    let byte = |at: usize| image.get(at).copied();
    let (kind, bits, channels) = match imagesize::image_type(image).ok()? {
        ImageType::Gif => (IMAGETYPE_GIF, byte(10).map(|flags| (flags & 7) + 1), Some(3)),
        ImageType::Jpeg => {
            for (marker, body) in segments(image).filter(|(marker, _)| marker >> 4 == 0xe) {
                let name = text!("APP{}", marker & 15);
                if extras.get(&name).is_none() {
                    extras.insert(&name, body);
                }
            }
            let frame =
                segments(image).find(|&(marker, _)| marker >> 4 == 0xc && !matches!(marker, 0xc4 | 0xc8 | 0xcc));
            (
                IMAGETYPE_JPEG,
                frame.and_then(|(_, body)| body.first().copied()),
                frame.and_then(|(_, body)| body.get(5).copied()),
            )
        }
        ImageType::Png => (IMAGETYPE_PNG, byte(24), None),
        ImageType::Psd => (IMAGETYPE_PSD, None, None),
        ImageType::Bmp => (IMAGETYPE_BMP, byte(28), None),
        ImageType::Tiff => (if image.starts_with(b"II") { IMAGETYPE_TIFF_II } else { IMAGETYPE_TIFF_MM }, None, None),
        ImageType::Ico => (IMAGETYPE_ICO, byte(12), None),
        ImageType::Webp => (IMAGETYPE_WEBP, Some(8), None),
        ImageType::Heif(Compression::Av1) => (IMAGETYPE_AVIF, None, None),
        ImageType::Heif(_) => (IMAGETYPE_HEIF, None, None),
        _ => return None,
    };
    let imagesize::ImageSize { width, height } = imagesize::blob_size(image).ok()?;
    let mut fields =
        Array::list([width.into(), height.into(), kind.into(), text!("width=\"{width}\" height=\"{height}\"").into()]);
    for (name, value) in [(literal!("bits"), bits), (literal!("channels"), channels)] {
        value.filter(|&value| value > 0).into_iter().for_each(|value| fields.insert(&name, i64::from(value)));
    }
    for (name, value) in [
        (literal!("mime"), image_type_to_mime_type(kind)),
        (literal!("width_unit"), "px"),
        (literal!("height_unit"), "px"),
    ] {
        fields.insert(&name, value);
    }
    Some(fields)
}

fn report(image: &[u8], name: &Str, info: Option<&Ref>) -> Result<OrFalse<Array>> {
    if image.len() < 12 {
        complain!(NOTICE, "Error reading from {name}!")?;
    }
    let mut extras = Array::new();
    let fields = measure(image, &mut extras);
    info.map(|info| info.set(extras.into())).transpose().map(|_| OrFalse(fields))
}

#[php_function]
fn getimagesize(filename: PathArg<'_>, #[default(null)] image_info: Option<&Ref>) -> Result<OrFalse<Array>> {
    let Some(stream) = wrapper::open(&filename, &Request::new("rb", false, None))? else { return Ok(OrFalse(None)) };
    let image = stream.closing(|stream| {
        // Most headers lie at the start.
        let start = stream.read_all(Some(64 * 1024))?;
        Ok(if measure(&start, &mut Array::new()).is_some() {
            start
        } else {
            text!("{start}{}", stream.read_all(None)?)
        })
    })?;
    report(&image, &filename, image_info)
}

#[php_function]
fn getimagesizefromstring(string: &Str, #[default(null)] image_info: Option<&Ref>) -> Result<OrFalse<Array>> {
    report(string, string, image_info)
}
