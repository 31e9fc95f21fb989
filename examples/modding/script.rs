//! The functions that a script can call. None of them names a type of the game.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::{Result, anyhow};
use rhai::serde::{from_dynamic, to_dynamic};
use rhai::{AST, Dynamic, Engine, EvalAltResult, Scope};
use shoal_ecs::DynamicQuery;
use shoal_ecs::prelude::*;
use shoal_reflect::{Definition, Types, Value};

/// A compiled script.
pub(crate) struct Mod {
    engine: Engine,
    script: AST,
    host: Rc<RefCell<Host>>,
}

/// rhai's functions cannot borrow, so the world moves in here for the length of a call.
struct Host {
    world: World,
    types: Types,
}

/// What a script is told when it makes a mistake. rhai adds the line.
type Outcome<T> = Result<T, Box<EvalAltResult>>;

impl Mod {
    pub(crate) fn compile(source: &str) -> Result<Self> {
        let world = World::new();
        let host = Rc::new(RefCell::new(Host { types: Types::of(&world), world }));
        let mut engine = Engine::new();
        // A mod with an endless loop must not hang the game. The depths are those of a release build.
        engine.set_max_operations(10_000_000).set_max_expr_depths(64, 32);

        macro_rules! offer {
            ($($name:ident($($argument:ident: $type:ty),*);)*) => {$(
                let shared = host.clone();
                engine.register_fn(stringify!($name), move |$($argument: $type),*| -> Outcome<Dynamic> {
                    shared.borrow_mut().$name($($argument),*).map_err(|error| error.to_string().into())
                });
            )*};
        }
        offer! {
            define(name: &str, fields: Dynamic);
            named(name: &str);
            having(component: &str);
            read(entity: &str, path: &str);
            write(entity: &str, path: &str, value: Dynamic);
            attach(entity: &str, component: &str, value: Dynamic);
            detach(entity: &str, component: &str);
        }
        let script = engine.compile(source).map_err(plain)?;
        Ok(Self { engine, script, host })
    }

    /// Calls one of the script's functions on `world`.
    pub(crate) fn call(&self, function: &str, world: &mut World) -> Result<()> {
        self.host.borrow_mut().types.refresh(world);
        std::mem::swap(world, &mut self.host.borrow_mut().world);
        let outcome = self.engine.call_fn::<Dynamic>(&mut Scope::new(), &self.script, function, ());
        std::mem::swap(world, &mut self.host.borrow_mut().world);
        outcome.map(drop).map_err(plain)
    }
}

/// rhai's errors cannot cross threads, as anyhow's must.
fn plain(error: impl std::fmt::Display) -> anyhow::Error {
    anyhow!("{error}")
}

/// To a script, an entity is text such as `"3v1"`.
fn entity(text: &str) -> Result<Entity> {
    Ok(Value::from(text).to()?)
}

fn to_script(value: impl Into<Value>) -> Result<Dynamic> {
    to_dynamic(value.into()).map_err(plain)
}

fn from_script(value: &Dynamic) -> Result<Value> {
    from_dynamic(value).map_err(plain)
}

impl Host {
    fn define(&mut self, name: &str, fields: Dynamic) -> Result<Dynamic> {
        let mut definition = Definition::new(name);
        for (name, of_type, default) in
            from_script(&fields)?.to::<Vec<(String, String, Value)>>()?
        {
            definition = definition.field(name, of_type.parse()?, default);
        }
        definition.define(&mut self.world)?;
        self.types.refresh(&self.world);
        Ok(Dynamic::UNIT)
    }

    fn named(&mut self, name: &str) -> Result<Dynamic> {
        to_script(
            self.world.names().find(name).ok_or_else(|| anyhow!("no entity is named `{name}`"))?,
        )
    }

    /// By handle, so that the order does not change as components come and go.
    fn having(&mut self, component: &str) -> Result<Dynamic> {
        let (id, mut found) = (self.types.component(component)?.id(), Vec::new());
        DynamicQuery::new(&self.world, &[id], &[])?
            .for_each(&self.world, |row| found.push(row.entity()));
        found.sort();
        to_script(found)
    }

    fn read(&mut self, of: &str, path: &str) -> Result<Dynamic> {
        to_script(self.types.field(path)?.get(&self.world, entity(of)?)?)
    }

    fn write(&mut self, of: &str, path: &str, value: Dynamic) -> Result<Dynamic> {
        self.types.field(path)?.set(&mut self.world, entity(of)?, from_script(&value)?)?;
        Ok(Dynamic::UNIT)
    }

    fn attach(&mut self, to: &str, component: &str, value: Dynamic) -> Result<Dynamic> {
        self.types.component(component)?.insert(
            &mut self.world,
            entity(to)?,
            from_script(&value)?,
        )?;
        Ok(Dynamic::UNIT)
    }

    fn detach(&mut self, from: &str, component: &str) -> Result<Dynamic> {
        self.types.component(component)?.remove(&mut self.world, entity(from)?)?;
        Ok(Dynamic::UNIT)
    }
}
