//! The only code that runs in the browser. Props are visible in the page, so none may hold an
//! answer key or say who a respondent is.

mod browser;
mod copy_button;
mod desk;
mod keeper;
mod live;

pub use copy_button::CopyButton;
pub use desk::{Courier, Desk};
pub use keeper::{
    CLOSING_NOTICE, Counts, Forget, IDLE_MINUTES, Keeper, KeeperRole, NEWS, Quiz, READ_AS, TextBox,
};
pub use live::Live;
