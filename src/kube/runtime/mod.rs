//! The part of the library that talks to an API server.

mod live;
mod shared;
mod status;
mod watch;

pub use live::{LiveCatalog, Watch};
pub use shared::{WatchError, WatchState};
pub use status::{UpdateError, update_status};
