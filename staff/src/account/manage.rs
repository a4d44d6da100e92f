//! One account, as an admin sees it.

use axum::extract::State;
use engine::accounts::administering::{self, ListedAccount};
use engine::accounts::resets;
use engine::model::{Account, AccountId, Role};
use engine::{Engine, Error, Word};
use leptos::prelude::*;

use crate::components::{Badge, Once, ProblemNotice, Select, Shareable, link, options};
use app::web::{Confirmation, Fields, Origin, Page, Problem, Reply, go_to, html, paths};

pub async fn show(State(engine): State<Engine>, admin: Account, path: paths::OneAccount) -> Reply {
    page(&engine, &admin, path.account, Ok(None)).await
}

pub async fn change(
    State(engine): State<Engine>,
    admin: Account,
    path: paths::OneAccount,
    Origin(origin): Origin,
    fields: Fields,
) -> Reply {
    let (caller, id, back) = (admin.caller(), path.account, &path.to_string());
    let name = administering::find(&engine, caller, id).await?.account.name;
    let outcome = match fields.text("act") {
        "link" => {
            let token = resets::make_link(&engine, caller, id).await;
            return page(
                &engine,
                &admin,
                id,
                token.map(|token| Some(origin + &paths::Reset::to(token))),
            )
            .await;
        }
        "role" => administering::set_role(&engine, caller, id, fields.text("role").parse()?).await,
        "disable" if !fields.is_confirmed() => {
            let heading = &format!("Disable {name}?");
            let consequence = "They are signed out, their API tokens and invitations end for good, and their \
                runs and judges stop. Their grades stay, and you can enable the account again.";
            return Confirmation { heading, consequence, yes: "Disable the account", back }
                .ask(&admin, &fields);
        }
        "disable" => administering::set_disabled(&engine, caller, id, true).await,
        "enable" => administering::set_disabled(&engine, caller, id, false).await,
        _ => Err(Error::Invalid("The form does not say what to change.".into())),
    };
    match outcome {
        Ok(()) => go_to(back),
        Err(error) => page(&engine, &admin, id, Err(error)).await,
    }
}

/// `outcome` is a reset link that has just been made, or why a change was refused.
async fn page(
    engine: &Engine,
    admin: &Account,
    id: AccountId,
    outcome: engine::Result<Option<String>>,
) -> Reply {
    let ListedAccount { account, is_disabled } =
        administering::find(engine, admin.caller(), id).await?;
    if id == admin.id && outcome.is_ok() {
        return go_to(paths::PASSWORD);
    }
    let problem = outcome.as_ref().err().cloned().map(Problem::from);
    let (act, label) = if is_disabled {
        ("enable", "Enable the account")
    } else {
        ("disable", "Disable the account…")
    };
    let body = html! {
        <h1>
            {account.name.as_str()} " " <Badge text=account.role.word() />
            <Badge when=is_disabled text="Disabled" tone="warning" />
        </h1>
        <ProblemNotice problem=&problem />
        {outcome.ok().flatten().map(|url| html! {
            <div class="notice">
                <p>"Send them this link. It sets a new password, works once for a day, and is shown only now."</p>
                <Shareable url />
            </div>
        })}
        <form class="one-line" method="post">
            <Once />
            <Select name="role" label="Role" options=options(Role::ALL.iter().map(|role| role.word()))
                chosen=account.role.word() />
            <button name="act" value="role">"Change the role"</button>
        </form>
        <p class="hint">"Making someone a grader does so in all of their studies. To make them \
            a study’s researcher, invite them there."</p>
        <form class="actions" method="post">
            <Once />
            {(!is_disabled).then(|| html! { <button name="act" value="link">"Make a password reset link"</button> })}
            <button name="act" value=act>{label}</button>
            {link(paths::ADMIN, "All accounts")}
        </form>
    };
    Page::new(&account.name, body).for_staff(admin).status_of(&problem).reply()
}
