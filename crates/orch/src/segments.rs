//! Cuts a schedule's fixed order into batches, lone systems and sync points.

use std::collections::HashMap;
use std::mem;

use crate::access::Use;
use crate::batch::Batch;
use crate::cost::Sampler;
use crate::graph::Graph;
use crate::node::Outline;
use crate::{Access, Key};

pub(crate) enum Segment {
    Batch(Batch),
    /// An exclusive or pinned node.
    Alone(usize, Sampler),
    /// The nodes whose deferred work is applied here.
    Sync(Vec<usize>),
}

pub(crate) fn build(nodes: &[Outline<'_>], graph: &Graph, order: &[usize]) -> Vec<Segment> {
    let mut builder = Builder::default();
    // For each vertex, the first sync point after which its deferred work and its ancestors' shows.
    let mut visible_after = vec![0; order.len()];
    // For each vertex in a batch, that batch's segment and the vertex's task.
    let mut positions = vec![None; order.len()];
    for &vertex in order {
        let predecessors = &graph.predecessors[vertex];
        visible_after[vertex] = predecessors.iter().map(|&v| visible_after[v]).max().unwrap_or(0);
        let index = graph.runs_at(vertex);
        if let Some(index) = index {
            let node = &nodes[index];
            if node.exclusive || visible_after[vertex] > builder.syncs {
                builder.sync();
            }
            if node.deferred {
                builder.pending.push(index);
                visible_after[vertex] = builder.syncs + 1;
            }
            if node.exclusive || node.pinned {
                builder.close_batch();
                builder.segments.push(Segment::Alone(index, Sampler::default()));
                continue;
            }
        }
        let task = builder.batch.push(index);
        for (segment, earlier) in predecessors.iter().filter_map(|&v| positions[v]) {
            if segment == builder.segments.len() {
                builder.batch.wait_for(earlier);
            }
        }
        positions[vertex] = Some((builder.segments.len(), task));
        if let Some(index) = index {
            builder.order_conflicts(task, nodes[index].access);
        }
    }
    builder.sync();
    builder.close_batch();
    builder.segments
}

#[derive(Default)]
struct Builder {
    segments: Vec<Segment>,
    batch: Batch,
    pending: Vec<usize>,
    syncs: usize,
    /// For each key, the ways in which the batch uses it, with the tasks that no later write already waits for.
    users: HashMap<Key, Vec<(Use, Vec<usize>)>>,
    writers: Vec<usize>,
    readers_of_all: Vec<usize>,
}

impl Builder {
    fn close_batch(&mut self) {
        // Always followed by another segment, so that an empty batch's number is not used again.
        let batch = mem::take(&mut self.batch);
        if !batch.order.is_empty() {
            self.segments.push(Segment::Batch(batch));
        }
        (self.users, self.writers, self.readers_of_all) = Default::default();
    }

    fn sync(&mut self) {
        if !self.pending.is_empty() {
            self.close_batch();
            self.segments.push(Segment::Sync(mem::take(&mut self.pending)));
            self.syncs += 1;
        }
    }

    /// Makes `task` wait, directly or not, for every earlier task that conflicts with it.
    fn order_conflicts(&mut self, task: usize, access: &Access) {
        let mut wait_for = |tasks: &[usize]| tasks.iter().for_each(|&t| self.batch.wait_for(t));
        if access.reads_all {
            wait_for(&self.writers);
            self.readers_of_all.push(task);
        }
        if access.writes().next().is_some() {
            wait_for(&self.readers_of_all);
            self.writers.push(task);
        }
        for used in &access.uses {
            let users = self.users.entry(used.key).or_default();
            users.retain(|(earlier, tasks)| {
                if !earlier.conflicts(used) {
                    return true;
                }
                wait_for(tasks);
                // Whatever conflicts with a use that this write covers will wait for the write.
                !(used.write && (used.filter.is_any() || used.filter == earlier.filter))
            });
            match users.iter_mut().find(|(earlier, _)| earlier == used) {
                Some((_, tasks)) => tasks.push(task),
                None => users.push((used.clone(), vec![task])),
            }
        }
    }
}
