//! Jobs on lines of `STATION READING`: a secondary sort, and a mean with a combiner.

use mr::{Arguments, Chain, Emit, Input, Output, Program, Text};

fn parse(line: &[u8]) -> Option<(&[u8], f64)> {
    let mut words = mr::words(line);
    Some((
        words.next()?,
        str::from_utf8(words.next()?).ok()?.parse().ok()?,
    ))
}

/// The shuffle sorts each station's readings, so the reducer holds none of them.
fn highest(arguments: &mut Arguments) -> mr::Result<Chain> {
    let [input, output] = arguments.exactly()?;
    let kept = arguments.config.number("readings.kept")?.unwrap_or(2);
    Ok(Input::lines([input])
        .map(
            |_, line, out: &mut Emit<(Text, f64), f64>| match parse(line) {
                Some((station, reading)) => out.emit((station, reading), reading),
                None => out.fail("expected a station and a number"),
            },
        )
        .partition_by(|(station, _), reducers| {
            station.iter().map(|byte| usize::from(*byte)).sum::<usize>() % reducers
        })
        .group_by(|(station, _), key| key.rising::<Text>(station))
        .sort_by(|(_, reading), key| key.falling::<f64>(reading))
        .reduce(move |(station, _), readings, out: &mut Emit<Text, f64>| {
            out.count("Readings", "Stations", 1);
            readings
                .take(kept)
                .for_each(|reading| out.emit(station, reading));
        })
        .write(Output::text(output)))
}

fn totals(values: impl Iterator<Item = (f64, i64)>) -> (f64, i64) {
    values.fold((0.0, 0), |total, value| {
        (total.0 + value.0, total.1 + value.1)
    })
}

/// A mean of means would be wrong, so the combiner passes on a sum and a count.
fn mean(arguments: &mut Arguments) -> mr::Result<Chain> {
    let [input, output] = arguments.exactly()?;
    Ok(Input::lines([input])
        .map(
            |_, line, out: &mut Emit<Text, (f64, i64)>| match parse(line) {
                Some((station, reading)) => out.emit(station, (reading, 1)),
                None => out.count("Readings", "Malformed lines", 1),
            },
        )
        .combine(|station, values, out| out.emit(station, totals(values)))
        .reduce(|station, values, out: &mut Emit<Text, f64>| {
            let (sum, count) = totals(values);
            out.emit(station, sum / count as f64);
        })
        .write(Output::text(output)))
}

fn main() -> std::process::ExitCode {
    mr::main!([
        Program::new(
            "highest",
            "IN OUT",
            "Each station's highest readings",
            highest,
        ),
        Program::new("mean", "IN OUT", "Each station's mean reading", mean),
    ])
}
