//! Generated queries agree with plain nested loops, as a world is edited, indexed and rewound.
//!
//! Set `SHOAL_SEEDS` to try more worlds than the few that every test run tries.

mod evaluate;
mod generate;
mod query;

use fastrand::Rng;
use shoal_ids::Entity;
use shoal_querylang::{RunOptions, TextQuery};
use shoal_reg::{Name, World};

use self::evaluate::Model;
use self::query::{Query, VARIABLES};
use crate::game::{Hp, Mode, empty_world};

/// Compares one run, with a random binding and page. Tells whether there were rows, and the plan.
fn check(
    world: &World,
    query: &Query,
    compiled: &TextQuery,
    handles: &[Entity],
    rng: &mut Rng,
) -> (bool, String) {
    let (model, mut options) = (Model::new(world, query), RunOptions::new());
    let binding = rng.choice(query.required_variables()).filter(|_| rng.u8(..4) == 0);
    let binding = binding.map(|variable| (variable, handles[rng.usize(..handles.len())]));
    if let Some((variable, entity)) = binding {
        options = options.bind(VARIABLES[variable], entity);
    }
    let (columns, expected) = model.rows(query, binding);
    assert_eq!(
        compiled.variables(),
        Vec::from_iter(columns.iter().map(|&it| VARIABLES[it])),
        "{query}"
    );

    let page = if rng.bool() { 0..usize::MAX } else { rng.usize(..4)..rng.usize(4..12) };
    let rows = compiled.run_with(world, &options.clone().page(page.clone())).unwrap();
    let found = Vec::from_iter(rows.iter().map(|row| Vec::from_iter(row.entities())));
    let on_page = Vec::from_iter(expected.iter().take(page.end).skip(page.start).cloned());
    let plan = compiled.explain(world, &options).unwrap();
    assert_eq!((found, rows.total()), (on_page, expected.len()), "{query}\n{binding:?}\n{plan}");
    (!expected.is_empty(), plan.to_string())
}

#[test]
fn generated_queries_agree_with_nested_loops() {
    let seeds = std::env::var("SHOAL_SEEDS").map_or(12, |count| count.parse().unwrap());
    let (mut checks, mut with_rows, mut plans) = (0, 0, String::new());
    for seed in 0..seeds {
        let (mut rng, mut world, mut handles) = (Rng::with_seed(seed), empty_world(), Vec::new());
        generate::edit(&mut world, &mut handles, 70, &mut rng);
        let snapshot = world.snapshot().unwrap();
        let queries = Vec::from_iter((0..25).map(|_| generate::query(&handles, &mut rng)));
        let compile = |query: &Query| {
            TextQuery::compile(&world, &query.to_string()).unwrap_or_else(|error| panic!("{error}"))
        };
        let compiled = Vec::from_iter(queries.iter().map(compile));
        for stage in 0..4 {
            match stage {
                0 => {}
                1 => {
                    _ = (
                        world.add_index::<Hp>(),
                        world.add_index::<Mode>(),
                        world.add_index::<Name>(),
                    )
                }
                2 => generate::edit(&mut world, &mut handles, 20, &mut rng),
                _ => world.restore(&snapshot).unwrap(),
            }
            for (query, compiled) in queries.iter().zip(&compiled) {
                let (has_rows, plan) = check(&world, query, compiled, &handles, &mut rng);
                with_rows += usize::from(has_rows);
                plans += if has_rows { &plan } else { "" };
                checks += 1;
            }
        }
    }
    assert!(with_rows * 4 > checks, "only {with_rows} of {checks} runs had rows");
    for step in
        ["look up", "backwards", "walk", "take", "drop", "either", "optionally", "once for each"]
    {
        assert!(plans.contains(step), "no plan that found rows had the step `{step}`");
    }
}
