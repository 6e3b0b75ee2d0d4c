//! Clocks, and waiting.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use php2rs::{Array, Result, Str, Value, complain, literal, output, php_function, request_local, text, value_error};
use php2rs_ext_random::{Generator, System};
use rustix::thread::{NanosleepRelativeResult, Timespec, nanosleep};
use rustix::time::{ClockId, clock_gettime};

php2rs::export! {
    functions: [microtime, gettimeofday, hrtime, uniqid, sleep, usleep, time_nanosleep, time_sleep_until],
}

/// Seconds and microseconds since 1970.
#[inline]
fn now() -> (i64, i64) {
    let time = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    (time.as_secs() as i64, time.subsec_micros().into())
}

fn now_as_float() -> f64 {
    let (seconds, micros) = now();
    seconds as f64 + micros as f64 / 1e6
}

#[php_function(returns = "string|float")]
fn microtime(#[default(false)] as_float: bool) -> Value {
    if as_float {
        return now_as_float().into();
    }
    let (seconds, micros) = now();
    text!("0.{micros:06}00 {seconds}").into()
}

#[php_function(returns = "array|float")]
fn gettimeofday(#[default(false)] as_float: bool) -> Value {
    if as_float {
        return now_as_float().into();
    }
    let (seconds, micros) = now();
    let clock = php2rs_ext_date::LocalClock::at(seconds);
    let fields = [
        (literal!("sec"), seconds),
        (literal!("usec"), micros),
        (literal!("minuteswest"), (-clock.offset / 60).into()),
        (literal!("dsttime"), clock.is_dst.into()),
    ];
    Array::record(fields.map(|(name, value)| (name, value.into()))).into()
}

#[php_function(returns = "array|int|float|false")]
fn hrtime(#[default(false)] as_number: bool) -> Value {
    let time = clock_gettime(ClockId::Monotonic);
    if as_number {
        (time.tv_sec * 1_000_000_000 + time.tv_nsec).into()
    } else {
        Array::list([time.tv_sec.into(), time.tv_nsec.into()]).into()
    }
}

request_local! {
    static LAST_ID: (i64, i64);
}

#[php_function]
fn uniqid(#[default("")] prefix: &Str, #[default(false)] more_entropy: bool) -> Result<Str> {
    let (seconds, micros) = LAST_ID.with(|last| {
        *last = std::iter::repeat_with(now).find(|time| time != last).unwrap_or_default();
        *last
    });
    let entropy =
        if more_entropy { text!("{:.8}", System.between(0, 999_999_999)? as f64 / 1e8) } else { Str::default() };
    Ok(text!("{prefix}{seconds:08x}{micros:05x}{entropy}"))
}

fn amount(number: usize, value: i64) -> Result<u64> {
    u64::try_from(value).map_err(|_| value_error!(number, "must be greater than or equal to 0"))
}

/// Gives what is left of the time when a signal ends the wait.
fn wait(duration: Duration) -> Result<Option<Timespec>> {
    output::flush();
    let outcome = nanosleep(&duration.try_into().unwrap_or(Timespec { tv_sec: i64::MAX, tv_nsec: 0 }));
    php2rs::poll(php2rs::Here)?;
    Ok(if let NanosleepRelativeResult::Interrupted(left) = outcome { Some(left) } else { None })
}

#[php_function]
fn sleep(seconds: i64) -> Result<i64> {
    Ok(wait(Duration::from_secs(amount(1, seconds)?))?.map_or(0, |left| left.tv_sec))
}

#[php_function]
fn usleep(microseconds: i64) -> Result<()> {
    amount(1, microseconds).map(Duration::from_micros).and_then(wait).map(drop)
}

#[php_function(returns = "array|bool")]
fn time_nanosleep(seconds: i64, nanoseconds: i64) -> Result<Value> {
    let (seconds, nanoseconds) = (amount(1, seconds)?, amount(2, nanoseconds)?);
    if nanoseconds > 999_999_999 {
        return Err(php2rs::throw!(
            ValueError,
            "Nanoseconds was not in the range 0 to 999 999 999 or seconds was negative"
        ));
    }
    Ok(wait(Duration::new(seconds, nanoseconds as u32))?.map_or(Value::TRUE, |left| {
        Array::record([(literal!("seconds"), left.tv_sec.into()), (literal!("nanoseconds"), left.tv_nsec.into())])
            .into()
    }))
}

#[php_function]
fn time_sleep_until(timestamp: f64) -> Result<bool> {
    let most = u64::MAX / 1_000_000_000;
    if !(0.0..=most as f64).contains(&timestamp) {
        return Err(value_error!(1, "must be between 0 and {most}"));
    }
    match Duration::try_from_secs_f64(timestamp - now_as_float()) {
        Ok(duration) => {
            let mut left = Some(duration);
            while let Some(duration) = left {
                left = wait(duration)?.and_then(|left| left.try_into().ok());
            }
            Ok(true)
        }
        Err(_) => complain!(WARNING, "Argument #1 ($timestamp) must be greater than or equal to the current time")
            .map(|()| false),
    }
}
