//! What a process costs.

use std::{
    process::{Command, Stdio},
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

use crate::target;

/// Seconds and megabytes.
#[derive(Clone, Copy)]
pub struct Cost {
    pub wall: f64,
    pub cpu: f64,
    pub memory: f64,
}

pub fn growth(measure: &str, [large, small]: [Cost; 2]) {
    let time = large.cpu / small.cpu;
    let memory = large.memory / small.memory;
    let from =
        format!("CPU {}, memory {}", seconds(large.cpu, small.cpu), megabytes(large.memory, small.memory));
    println!("| {measure} | {time:.2} and {memory:.2} | {} | {from} |", target(time.max(memory), Some(12.0)));
}

pub fn seconds(a: f64, b: f64) -> String {
    format!("{a:.2} s ÷ {b:.2} s")
}

pub fn megabytes(a: f64, b: f64) -> String {
    format!("{a:.0} MB ÷ {b:.0} MB")
}

/// Runs the commands in turn, and gives each one's mean cost.
///
/// A shared machine has fast and slow spells. The means share them, and two least costs could come from different ones.
pub fn mean<const N: usize>(rounds: u32, expected_status: i32, commands: [Command; N]) -> Result<[Cost; N]> {
    in_turns(unchanged, rounds, expected_status, commands.map(|command| (command, 1)))
}

/// Measures a command on an input and on a tenth of it. `prepare` gets 0 or 1 before each run, to write that input anew.
///
/// A round has ten of the short runs, so that both sides take about as long.
pub fn large_and_small(
    prepare: impl Fn(usize) -> Result<()>,
    expected_status: i32,
    [large, small]: [Command; 2],
) -> Result<[Cost; 2]> {
    in_turns(prepare, 3, expected_status, [(large, 1), (small, 10)])
}

pub fn unchanged(_: usize) -> Result<()> {
    Ok(())
}

/// Each command comes with its number of runs in a round.
pub fn in_turns<const N: usize>(
    prepare: impl Fn(usize) -> Result<()>,
    rounds: u32,
    expected_status: i32,
    mut commands: [(Command, u32); N],
) -> Result<[Cost; N]> {
    let mut means = [Cost { wall: 0.0, cpu: 0.0, memory: 0.0 }; N];
    for _ in 0..rounds {
        for (index, ((command, runs), mean)) in commands.iter_mut().zip(&mut means).enumerate() {
            let share = 1.0 / f64::from(rounds * *runs);
            for _ in 0..*runs {
                prepare(index)?;
                let started = Instant::now();
                let used = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?.wait4()?;
                mean.wall += share * started.elapsed().as_secs_f64();
                mean.cpu += share * (used.rusage.utime + used.rusage.stime).as_secs_f64();
                mean.memory += share * used.rusage.maxrss as f64 / 1e6;
                ensure!(
                    used.status.code() == Some(expected_status),
                    "{command:?} ended with {}",
                    used.status
                );
            }
        }
    }
    Ok(means)
}

/// The peak memory of a running process.
pub fn peak_megabytes(process: u32) -> Result<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status"))?;
    let line =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no peak memory is known")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? / 1e3)
}
