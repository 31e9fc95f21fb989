//! Who is below whom: a copy of the hierarchy from which any stretch of the tree is quickly read.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use shoal_ids::Entity;
use shoal_reg::{IncludeDisabled, World};

use crate::game::{Game, aside};
use crate::handle::Handle;
use crate::refusal::Refusal;

/// An outline is made again once it is this old, and four times as old as it took to make.
const MIN_LIFE: Duration = Duration::from_millis(400);

/// Siblings are listed in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Node {
    Root,
    /// Its position among the outline's scenes.
    Scene(usize),
    Entity(Entity),
}

/// A parent, and one of its children.
type Edge = (Node, Node);

pub(super) struct Outline {
    search: String,
    /// Their paths, sorted.
    pub(super) scenes: Vec<String>,
    /// Sorted. The matches of a search are all children of the root.
    edges: Vec<Edge>,
    begun: Instant,
    expires: Instant,
}

impl Outline {
    async fn make(game: &Game, search: String) -> Result<Self, Refusal> {
        let begun = Instant::now();
        let (entities, scenes) = game.read(|app, _| Ok(contents(app.world()))).await?;
        let mut edges = if search.is_empty() {
            let positions = BTreeMap::from_iter(scenes.iter().cloned().zip(0..));
            let mut edges = game
                .filter_map(entities, move |world, entity| {
                    let scene = || Some(Node::Scene(*positions.get(world.scene_of(entity)?)?));
                    let parent = world.parent(entity).map(Node::Entity).or_else(scene);
                    world
                        .contains(entity)
                        .then_some((parent.unwrap_or(Node::Root), Node::Entity(entity)))
                })
                .await?;
            let outer = |path: &str| scene_node(&scenes, path.rsplit_once('/')?.0);
            let nested = scenes.iter().enumerate();
            edges.extend(
                nested.map(|(at, path)| (outer(path).unwrap_or(Node::Root), Node::Scene(at))),
            );
            edges
        } else {
            let (text, handle) = (search.to_lowercase(), Handle::parse(&search));
            game.filter_map(entities, move |world, entity| {
                let is_named =
                    world.names().get(entity).is_some_and(|it| it.to_lowercase().contains(&text));
                (is_named || handle == Some(Handle(entity)))
                    .then_some((Node::Root, Node::Entity(entity)))
            })
            .await?
        };
        aside(move || {
            // Storage has long runs of rising handles, of which the stable sort takes advantage.
            edges.sort();
            let expires = Instant::now() + MIN_LIFE.max(begun.elapsed() * 4);
            Ok(Self { search, scenes, edges, begun, expires })
        })
        .await
    }

    pub(super) fn scene(&self, path: &str) -> Option<Node> {
        scene_node(&self.scenes, path)
    }

    pub(super) fn children(&self, parent: Node) -> &[Edge] {
        let start = self.edges.partition_point(|edge| edge.0 < parent);
        &self.edges[start..self.edges.partition_point(|edge| edge.0 <= parent)]
    }

    /// The rows of the tree from top to bottom, as runs of siblings with their depth.
    pub(super) fn runs(&self, open: &BTreeSet<Node>) -> Vec<(usize, &[Edge])> {
        let (mut runs, mut rest) = (Vec::new(), vec![(0, self.children(Node::Root))]);
        while let Some((depth, siblings)) = rest.pop() {
            match open.iter().find_map(|&node| position(siblings, node)) {
                Some(at) => {
                    runs.push((depth, &siblings[..=at]));
                    rest.push((depth, &siblings[at + 1..]));
                    rest.push((depth + 1, self.children(siblings[at].1)));
                }
                None => runs.push((depth, siblings)),
            }
        }
        runs
    }
}

pub(super) fn position(siblings: &[Edge], node: Node) -> Option<usize> {
    siblings.binary_search_by_key(&node, |edge| edge.1).ok()
}

fn scene_node(scenes: &[String], path: &str) -> Option<Node> {
    scenes.binary_search_by(|it| it.as_str().cmp(path)).ok().map(Node::Scene)
}

fn contents(world: &World) -> (Vec<Entity>, Vec<String>) {
    let (mut entities, all) = (Vec::with_capacity(world.len()), world.query::<Entity>());
    all.filter::<IncludeDisabled>()
        .iter_chunks()
        .for_each(|chunk| entities.extend_from_slice(chunk));
    let mut scenes = Vec::from_iter(world.scenes().iter().map(|scene| scene.path().to_owned()));
    scenes.sort();
    (entities, scenes)
}

/// The newest outline, which is kept so that scrolling never waits for the next.
#[derive(Clone, Default)]
pub(super) struct LastOutline(Arc<Mutex<Kept>>);

#[derive(Default)]
struct Kept {
    outline: Option<Arc<Outline>>,
    is_renewing: bool,
}

impl LastOutline {
    pub(super) async fn renew(&self, game: &Game, search: String) -> Result<Arc<Outline>, Refusal> {
        let outline = Arc::new(Outline::make(game, search).await?);
        let mut kept = self.lock();
        if kept.outline.as_ref().is_none_or(|other| other.begun <= outline.begun) {
            kept.outline = Some(outline.clone());
        }
        Ok(outline)
    }

    /// The kept outline, if it is of this search. An old one is given too, and renewed meanwhile.
    pub(super) fn reuse(&self, game: &Game, search: &str) -> Option<Arc<Outline>> {
        let mut kept = self.lock();
        let outline = kept.outline.clone().filter(|outline| outline.search == search)?;
        if !kept.is_renewing && Instant::now() >= outline.expires {
            kept.is_renewing = true;
            let (last, game, search) = (self.clone(), game.clone(), search.to_owned());
            tokio::spawn(async move {
                // If the game does not answer, the request that started this hears of that itself.
                _ = last.renew(&game, search).await;
                last.lock().is_renewing = false;
            });
        }
        Some(outline)
    }

    fn lock(&self) -> MutexGuard<'_, Kept> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
