//! What a process costs.

use std::{
    process::{Command, Stdio},
    time::Instant,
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

pub fn growth(measure: &str, large: Cost, small: Cost) {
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
    least_after(|| Ok(()), rounds, expected_status, commands)
}

/// For commands that change their inputs, which `prepare` writes anew before each round.
pub fn least_after<const N: usize>(
    prepare: impl Fn() -> Result<()>,
    rounds: usize,
    expected_status: i32,
    mut commands: [Command; N],
) -> Result<[Cost; N]> {
    let mut least = [Cost { wall: f64::MAX, cpu: f64::MAX, memory: f64::MAX }; N];
    for _ in 0..rounds {
        prepare()?;
        for (command, least) in commands.iter_mut().zip(&mut least) {
            let started = Instant::now();
            let used = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?.wait4()?;
            least.wall = least.wall.min(started.elapsed().as_secs_f64());
            least.cpu = least.cpu.min((used.rusage.utime + used.rusage.stime).as_secs_f64());
            least.memory = least.memory.min(used.rusage.maxrss as f64 / 1e6);
            ensure!(used.status.code() == Some(expected_status), "{command:?} ended with {}", used.status);
        }
    }
    Ok(least)
}
