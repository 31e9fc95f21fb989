//! Looking into a schedule: each system's access and time, and a drawing of the whole.

use std::fmt;
use std::time::Duration;

use crate::batch::Batch;
use crate::node::{Node, Outline};
use crate::segments::Segment;
use crate::{Access, Key};

/// What is known about one system. It displays as one line.
#[derive(Clone, Copy, Debug)]
pub struct SystemInfo<'a> {
    name: &'a str,
    access: &'a Access,
    exclusive: bool,
    time: Option<Duration>,
    timed_runs: u64,
    total_time: Duration,
    conditions: &'a [String],
    stage: usize,
}

impl<'a> SystemInfo<'a> {
    pub(crate) fn of<S>(node: &'a Node<S>, stage: usize) -> Option<Self> {
        let time = node.cost.estimate().map(Duration::from_nanos);
        let (timed_runs, total) = node.cost.tally();
        let total_time = Duration::from_nanos(total);
        let Node { name, access, exclusive, is_system, condition_names: conditions, .. } = node;
        is_system.then_some(Self {
            name,
            access,
            exclusive: *exclusive,
            time,
            timed_runs,
            total_time,
            conditions,
            stage,
        })
    }

    /// The system's name.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// What the system and its conditions declare.
    pub fn access(&self) -> &'a Access {
        self.access
    }

    /// Whether the system takes the whole state, in which case its access says nothing.
    pub fn is_exclusive(&self) -> bool {
        self.exclusive
    }

    /// The lesser of its last two sampled times. `None` before its first run, and on wasm.
    pub fn time(&self) -> Option<Duration> {
        self.time
    }

    /// How many of its runs have been timed, counting those in which its conditions skipped it.
    pub fn timed_runs(&self) -> u64 {
        self.timed_runs
    }

    /// The sum of the times of the [timed runs](Self::timed_runs).
    pub fn total_time(&self) -> Duration {
        self.total_time
    }

    /// The names of its conditions: in a schedule, those of the sets around it, and then its own.
    pub fn conditions(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.conditions.iter().map(String::as_str)
    }

    /// A number that rises through a schedule at each sync point, and around each system that runs
    /// alone. Only systems of one stage can run side by side. In a plan it is 0.
    pub fn stage(&self) -> usize {
        self.stage
    }
}

impl fmt::Display for SystemInfo<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name.replace(char::is_control, " "))?;
        if let Some(time) = self.time {
            write!(f, " ({time:.1?})")?;
        }
        if self.exclusive {
            return f.write_str("; writes everything");
        }
        match self.access.reads_all() {
            true => f.write_str("; reads everything")?,
            false => list(f, "reads", self.access.reads())?,
        }
        list(f, "writes", self.access.writes())
    }
}

/// Names each key once, though several parameters may declare it.
fn list(f: &mut fmt::Formatter<'_>, verb: &str, keys: impl Iterator<Item = Key>) -> fmt::Result {
    let mut seen = Vec::new();
    for key in keys {
        if seen.is_empty() {
            write!(f, "; {verb} {}", key.name())?;
        } else if !seen.contains(&key) {
            write!(f, ", {}", key.name())?;
        }
        seen.push(key);
    }
    Ok(())
}

/// One box for each segment, top to bottom.
pub(crate) fn dot(nodes: &[Outline<'_>], segments: &[Segment]) -> String {
    let mut out = String::from("digraph schedule {\n  compound=true;\n  node [shape=box];\n");
    let mut previous = None;
    for (at, segment) in segments.iter().enumerate() {
        out += &format!("  subgraph cluster_{at} {{\n");
        let (mut first, mut last) = (0, 0);
        match segment {
            Segment::Sync(_) => out += &format!("    s{at}_0 [label=\"sync\", shape=octagon];\n"),
            Segment::Alone(node, _) => {
                let why = if nodes[*node].exclusive { "exclusive" } else { "pinned" };
                out += &format!("    label={why};\n    s{at}_0 [{}];\n", attributes(&nodes[*node]));
            }
            Segment::Batch(batch) => {
                out += &draw_batch(nodes, batch, at);
                let runs = |task: &crate::batch::Task| task.node.is_some();
                first = batch.tasks.iter().position(runs).unwrap_or(0);
                last = batch.tasks.iter().rposition(runs).unwrap_or(0);
            }
        }
        out += "  }\n";
        if let Some((from, task)) = previous.replace((at, last)) {
            let ends = format!("ltail=cluster_{from}, lhead=cluster_{at}");
            out += &format!("  s{from}_{task} -> s{at}_{first} [{ends}, style=bold];\n");
        }
    }
    out + "}\n"
}

fn draw_batch(nodes: &[Outline<'_>], batch: &Batch, at: usize) -> String {
    let mut out = String::new();
    for (index, task) in batch.tasks.iter().enumerate() {
        let Some(node) = task.node.map(|node| &nodes[node]) else { continue };
        out += &format!("    s{at}_{index} [{}];\n", attributes(node));
        // Edges are followed through the starts and ends of sets, which are not drawn.
        let mut seen = vec![false; batch.tasks.len()];
        let mut stack = task.successors.clone();
        while let Some(next) = stack.pop() {
            if std::mem::replace(&mut seen[next], true) {
                continue;
            }
            let Some(other) = batch.tasks[next].node else {
                stack.extend(&batch.tasks[next].successors);
                continue;
            };
            let why = node.access.conflict(nodes[other].access).map_or("ordered", |k| k.name());
            out += &format!("    s{at}_{index} -> s{at}_{next} [label={}];\n", quote(why));
        }
    }
    out
}

fn attributes(node: &Outline<'_>) -> String {
    if node.is_system {
        format!("label={}", quote(node.name))
    } else {
        format!("label={}, shape=diamond", quote(format!("run_if {}", node.name).trim_end()))
    }
}

/// A DOT string that shows `text` as it is.
fn quote(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", escaped.replace('\n', "\\n").replace(char::is_control, " "))
}
