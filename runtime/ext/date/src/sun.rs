//! Sunrise, sunset and twilight, from the Earth's mean orbital elements.

#![allow(non_snake_case, reason = "the parameters have PHP's names")]

use php2rs::ini::{self, Setting};
use php2rs::{Array, Result, Str, Value, convert, php_function, text, value_error};

use crate::civil::{Civil, DAY};
use crate::moment::Moment;
use crate::zone::Zone;

php2rs::export! {
    functions: [date_sunrise, date_sunset, date_sun_info],
    deprecated: [SUNFUNCS_RET_TIMESTAMP = REASON, SUNFUNCS_RET_STRING = REASON, SUNFUNCS_RET_DOUBLE = REASON],
    settings: [
        Setting::new("date.default_latitude", "31.7667"),
        Setting::new("date.default_longitude", "35.2333"),
        Setting::new("date.sunset_zenith", "90.833333"),
        Setting::new("date.sunrise_zenith", "90.833333"),
    ],
}

const SUNFUNCS_RET_TIMESTAMP: i64 = 0;
const SUNFUNCS_RET_STRING: i64 = 1;
const SUNFUNCS_RET_DOUBLE: i64 = 2;
const REASON: &str = "since 8.4, as date_sunrise() and date_sunset() were deprecated in 8.1";

/// The Sun's path on one day. Angles are in degrees.
struct Path {
    /// The timestamp at which the date starts in UTC.
    midnight: i64,
    /// The hours from then until the Sun is highest.
    noon: f64,
    declination: f64,
    radius: f64,
    latitude: f64,
}

impl Path {
    fn new(timestamp: i64, latitude: f64, longitude: f64) -> Self {
        let midnight =
            Civil { hour: 0, minute: 0, second: 0, ..Moment::new(timestamp, 0, Zone::current()).civil() }.seconds();
        // The elements count days from the last of 1999.
        let days = (midnight as f64 - 946_728_000.0) / DAY as f64 + 2.0 - longitude / 360.0;
        let (anomaly, perihelion) = (356.0470 + 0.985_600_258_5 * days, 282.9404 + 4.70935e-5 * days);
        let (eccentricity, mean) = (0.016_709 - 1.151e-9 * days, anomaly.to_radians());
        let eccentric = mean + eccentricity * mean.sin() * (1.0 + eccentricity * mean.cos());
        let (x, y) = (eccentric.cos() - eccentricity, (1.0 - eccentricity * eccentricity).sqrt() * eccentric.sin());
        let (ecliptic, tilt) = (y.atan2(x) + perihelion.to_radians(), (23.4393 - 3.563e-7 * days).to_radians());
        let ascension = (ecliptic.sin() * tilt.cos()).atan2(ecliptic.cos()).to_degrees();
        let hour_angle = (anomaly + perihelion + longitude - ascension + 180.0).rem_euclid(360.0) - 180.0;
        let declination = (ecliptic.sin() * tilt.sin()).asin().to_degrees();
        Self { midnight, noon: 12.0 - hour_angle / 15.0, declination, radius: 0.2666 / x.hypot(y), latitude }
    }

    /// The hours from noon until the Sun's centre sinks to `altitude`, or else whether it stays above.
    fn half_day(&self, altitude: f64) -> std::result::Result<f64, bool> {
        let [altitude, latitude, declination] = [altitude, self.latitude, self.declination].map(f64::to_radians);
        let cosine = (altitude.sin() - latitude.sin() * declination.sin()) / (latitude.cos() * declination.cos());
        if cosine.abs() < 1.0 { Ok(cosine.acos().to_degrees() / 15.0) } else { Err(cosine < 0.0) }
    }

    fn timestamp(&self, from_noon: f64) -> Value {
        (((self.noon + from_noon) * 3600.0 + self.midnight as f64) as i64).into()
    }
}

/// `side` is -1 for the morning and 1 for the evening.
fn crossing(
    side: f64,
    timestamp: i64,
    format: i64,
    [latitude, longitude, zenith, offset]: [Option<f64>; 4],
) -> Result<Value> {
    if !(SUNFUNCS_RET_TIMESTAMP..=SUNFUNCS_RET_DOUBLE).contains(&format) {
        return Err(value_error!(
            2,
            "must be one of SUNFUNCS_RET_TIMESTAMP, SUNFUNCS_RET_STRING, or SUNFUNCS_RET_DOUBLE"
        ));
    }
    let or_setting =
        |given: Option<f64>, name| given.unwrap_or_else(|| convert::str_to_float(&ini::get(name).unwrap_or_default()));
    let path = Path::new(
        timestamp,
        or_setting(latitude, "date.default_latitude"),
        or_setting(longitude, "date.default_longitude"),
    );
    let zenith = or_setting(zenith, if side < 0.0 { "date.sunrise_zenith" } else { "date.sunset_zenith" });
    let Ok(half) = path.half_day(90.0 - zenith - path.radius) else { return Ok(Value::FALSE) };
    let offset = offset.unwrap_or_else(|| f64::from(Zone::current().shift_at(0).offset) / 3600.0);
    let hours = (path.noon + side * half + offset).rem_euclid(24.0);
    Ok(match format {
        SUNFUNCS_RET_TIMESTAMP => path.timestamp(side * half),
        _ if hours.is_nan() => Value::FALSE,
        SUNFUNCS_RET_STRING => text!("{:02}:{:02}", hours as i64, (hours.fract() * 60.0) as i64).into(),
        _ => hours.into(),
    })
}

macro_rules! crossings {
    ($($name:ident $side:literal,)*) => {$(
        #[php_function(since = "8.1", deprecated = "use date_sun_info() instead", returns = "string|int|float|false")]
        fn $name(
            timestamp: i64,
            #[default(SUNFUNCS_RET_STRING)] returnFormat: i64,
            #[default(null)] latitude: Option<f64>,
            #[default(null)] longitude: Option<f64>,
            #[default(null)] zenith: Option<f64>,
            #[default(null)] utcOffset: Option<f64>,
        ) -> Result<Value> {
            crossing($side, timestamp, returnFormat, [latitude, longitude, zenith, utcOffset])
        }
    )*};
}

crossings! {
    date_sunrise -1.0,
    date_sunset 1.0,
}

#[php_function]
fn date_sun_info(timestamp: i64, latitude: f64, longitude: f64) -> Result<Array> {
    if let Some(index) = [latitude, longitude].iter().position(|it| !it.is_finite()) {
        return Err(value_error!(index + 2, "must be finite"));
    }
    let (path, mut info) = (Path::new(timestamp, latitude, longitude), Array::new());
    let add = |info: &mut Array, names: [Str; 2], altitude| {
        for (name, side) in names.iter().zip([-1.0, 1.0]) {
            info.insert(name, path.half_day(altitude).map_or_else(Value::from, |half| path.timestamp(side * half)));
        }
    };
    add(&mut info, ["sunrise".into(), "sunset".into()], -35.0 / 60.0 - path.radius);
    info.insert(&Str::from("transit"), path.timestamp(0.0));
    for (kind, altitude) in [("civil", -6.0), ("nautical", -12.0), ("astronomical", -18.0)] {
        add(&mut info, [text!("{kind}_twilight_begin"), text!("{kind}_twilight_end")], altitude);
    }
    Ok(info)
}
