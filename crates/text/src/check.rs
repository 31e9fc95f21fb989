//! Trying a level's content against its types, so that spawning it cannot fail half way.

use shoal_ids::Entity;
use shoal_reflect::{TypeInfo, Types};
use shoal_reg::World;

use crate::content::{Content, Entry, Link, look_up};
use crate::error::Fault;

pub(crate) fn check(content: &Content, types: &Types) -> Result<(), Fault> {
    let check = |info: &TypeInfo, entry: &Entry| {
        info.check(&entry.value).map_err(|error| entry.origin.bad_value(error))
    };
    content
        .resources
        .iter()
        .try_for_each(|it| check(&types.resources()[it.of_type as usize], it))?;
    for node in &content.nodes {
        node.components
            .iter()
            .try_for_each(|it| check(&types.components()[it.of_type as usize], it))?;
        node.links
            .iter()
            .try_for_each(|it| check(&types.links()[it.data.of_type as usize], &it.data))?;
    }
    check_link_rules(content, types)
}

/// Makes the links that have rules in a world of their own, which knows those rules best.
fn check_link_rules(content: &Content, types: &Types) -> Result<(), Fault> {
    let kind_of = |link: &Link| &types.links()[link.data.of_type as usize];
    let has_rules = |link: &&Link| kind_of(link).is_exclusive() || kind_of(link).is_acyclic();
    let ruled =
        || {
            content.nodes.iter().enumerate().flat_map(|(at, node)| {
                node.links.iter().filter(has_rules).map(move |link| (at, link))
            })
        };
    if ruled().next().is_none() {
        return Ok(());
    }
    let child_of = types.link("shoal:child-of").expect("the loader registers it").id();
    let has_parent_links = ruled().any(|(_, link)| kind_of(link).id() == child_of);

    let mut world = World::new();
    let handles: Vec<Entity> =
        world.spawn_batch(std::iter::repeat_n((), content.nodes.len())).collect();
    // Inline children can only close a cycle through a `ChildOf` link, which is then to blame.
    let mut last_parent_link = None;
    for (node, &source) in content.nodes.iter().zip(&handles) {
        if let Some(parent) = node.parent.filter(|_| has_parent_links)
            && world.set_parent(source, handles[parent as usize]).is_err()
            && let Some(link) = last_parent_link
        {
            return Err(cycle(link, "ChildOf"));
        }
        for link in node.links.iter().filter(has_rules) {
            let (kind, target) = (kind_of(link), look_up(&handles, link.target));
            let ends = [(source, target), (target, source)];
            let replaces =
                |&(from, to): &(Entity, Entity)| kind.targets(&world, from).any(|old| old != to);
            if kind.is_exclusive()
                && ends[..1 + usize::from(kind.is_symmetric())].iter().any(replaces)
            {
                return Err(link
                    .data
                    .origin
                    .invalid(format_args!("an entity can have only one `{}` link", kind.name())));
            }
            kind.link(&mut world, source, target, link.data.value.clone())
                .map_err(|_| cycle(link, kind.name()))?;
            last_parent_link = Some(link).filter(|_| kind.id() == child_of).or(last_parent_link);
        }
    }
    Ok(())
}

fn cycle(link: &Link, kind: &str) -> Fault {
    link.data.origin.invalid(format_args!("the `{kind}` links form a cycle"))
}
