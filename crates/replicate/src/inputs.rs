//! How a step's systems get the clients' inputs, on the server and in a client's prediction alike.

use shoal_app::Phase;
use shoal_reg::{Resource, World};

use crate::ClientId;

/// The phase for systems that apply inputs. It runs in each step, just before `FixedUpdate`.
///
/// Give the server and the clients the same systems here. A client whose prediction was wrong runs
/// this phase again, once for each input that the server has yet to apply.
pub const PREDICT: Phase = Phase::Named("shoal:predict");

/// The [inputs](crate::Protocol::input) that this step is to apply. It is transient.
///
/// A server applies each input once and in order. So a client has none in a step that its input was
/// late for, and several when those arrive. On a client, it holds just that client's one input.
///
/// ```
/// # use {shoal_macros::*, shoal_query::*, shoal_reg::*, shoal_replicate::*};
/// # #[derive(Component)] struct Pos(f32);
/// # #[derive(Resource)] struct Steer(f32);
/// fn steer(inputs: Res<ClientInputs<Steer>>, mut players: Query<(&Owner, &mut Pos)>) {
///     for (owner, pos) in &mut players {
///         inputs.of(owner.0).for_each(|steer| pos.0 += steer.0.clamp(-1.0, 1.0));
///     }
/// }
/// # let mut world = World::new();
/// # let player = world.spawn((Owner(ClientId(1)), Pos(0.0)));
/// # world.run_system(steer).unwrap();
/// # assert_eq!(world.get::<Pos>(player).unwrap().0, 0.0);
/// ```
#[derive(Debug)]
pub struct ClientInputs<I> {
    /// By rising client, and for each in the order made.
    pub(crate) inputs: Vec<(ClientId, I)>,
    pub(crate) is_replay: bool,
}

impl<I> ClientInputs<I> {
    /// One client's inputs, oldest first.
    pub fn of(&self, client: ClientId) -> impl Iterator<Item = &I> {
        let from = &self.inputs[self.inputs.partition_point(|input| input.0 < client)..];
        from.iter().take_while(move |input| input.0 == client).map(|input| &input.1)
    }

    /// Every input with its sender, by rising client.
    pub fn iter(&self) -> impl Iterator<Item = (ClientId, &I)> {
        self.inputs.iter().map(|(client, input)| (*client, input))
    }

    /// Whether a client is applying an input again, and so should not repeat its sounds or sparks.
    pub fn is_replay(&self) -> bool {
        self.is_replay
    }
}

/// No inputs.
impl<I> Default for ClientInputs<I> {
    fn default() -> Self {
        Self { inputs: Vec::new(), is_replay: false }
    }
}

impl<I: Send + Sync + 'static> Resource for ClientInputs<I> {
    const TRANSIENT: bool = true;

    fn on_first_use(_: &mut World) -> Option<Self> {
        Some(Self::default())
    }
}
