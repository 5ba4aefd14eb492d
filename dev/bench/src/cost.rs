//! What a process costs.

use std::{
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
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
    let (time, memory) = (large.cpu / small.cpu, large.memory / small.memory);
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

/// Runs the commands in turn, so that a busy moment meets them all, and keeps each one's least cost.
pub fn least<const N: usize>(
    rounds: usize,
    expected_status: i32,
    commands: [Command; N],
) -> Result<[Cost; N]> {
    least_of_means(unchanged, rounds, expected_status, commands.map(|command| (command, 1)))
}

/// Measures a command on an input and on a tenth of it. `prepare` gets 0 or 1 before each run, to write that input anew.
///
/// One short run can fall wholly into a quiet moment, and a long one cannot. So a round has ten of the short ones.
pub fn large_and_small(
    prepare: impl Fn(usize) -> Result<()>,
    expected_status: i32,
    [large, small]: [Command; 2],
) -> Result<[Cost; 2]> {
    least_of_means(prepare, 3, expected_status, [(large, 1), (small, 10)])
}

pub fn unchanged(_: usize) -> Result<()> {
    Ok(())
}

/// Each command comes with its number of runs in a round.
fn least_of_means<const N: usize>(
    prepare: impl Fn(usize) -> Result<()>,
    rounds: usize,
    expected_status: i32,
    mut commands: [(Command, u32); N],
) -> Result<[Cost; N]> {
    let mut least = [Cost { wall: f64::MAX, cpu: f64::MAX, memory: f64::MAX }; N];
    for _ in 0..rounds {
        for (index, ((command, runs), least)) in commands.iter_mut().zip(&mut least).enumerate() {
            let (mut wall, mut cpu) = (Duration::ZERO, Duration::ZERO);
            for _ in 0..*runs {
                prepare(index)?;
                let started = Instant::now();
                let used = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?.wait4()?;
                (wall, cpu) = (wall + started.elapsed(), cpu + used.rusage.utime + used.rusage.stime);
                least.memory = least.memory.min(used.rusage.maxrss as f64 / 1e6);
                ensure!(
                    used.status.code() == Some(expected_status),
                    "{command:?} ended with {}",
                    used.status
                );
            }
            least.wall = least.wall.min((wall / *runs).as_secs_f64());
            least.cpu = least.cpu.min((cpu / *runs).as_secs_f64());
        }
    }
    Ok(least)
}
