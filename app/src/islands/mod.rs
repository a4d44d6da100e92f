//! The only code that runs in the browser. Props are visible in the page, so none may hold an
//! answer key or say who a respondent is.

mod browser;
mod copy_button;
#[cfg(feature = "staff-islands")]
mod desk;
mod keeper;
#[cfg(feature = "staff-islands")]
mod live;

pub use copy_button::CopyButton;
#[cfg(feature = "staff-islands")]
pub use desk::{Courier, Desk};
pub use keeper::{
    CLOSING_NOTICE, Counts, Forget, IDLE_MINUTES, Keeper, KeeperRole, NEWS, Quiz, READ_AS, TextBox,
};
#[cfg(feature = "staff-islands")]
pub use live::Live;
