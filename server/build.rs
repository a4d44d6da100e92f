//! Builds the browser half and packs it with the style sheet, so that `cargo run` is the whole build.

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use flate2::Compression;
use flate2::write::GzEncoder;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const TARGET: &str = "wasm32-unknown-unknown";
const REQUIRE: &str = "GRASP_REQUIRE_BROWSER_HALF";
const STYLE_SHEETS: [&str; 6] =
    ["base.css", "forms.css", "figures.css", "quiz.css", "staff.css", "field.css"];
const MISSING: &str = "This build has no browser half, so autosave, hotkeys and live progress are off; every page \
    still works. To get them, run `rustup target add wasm32-unknown-unknown` and build again.";

fn main() -> Result<()> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for input in [
        "app/src/islands",
        "app/src/lib.rs",
        "app/Cargo.toml",
        "crates/drafts/src",
        "style",
        "Cargo.toml",
        "Cargo.lock",
    ] {
        println!("cargo::rerun-if-changed=../{input}");
    }
    println!("cargo::rerun-if-env-changed={REQUIRE}");

    let style = |sheet: &str| fs::read_to_string(root.join("style").join(sheet));
    let shared = STYLE_SHEETS.into_iter().map(style).collect::<std::io::Result<String>>()?;
    let mut assets = vec![
        ("grasp.css", trimmed(&shared)),
        ("desk.css", trimmed(&style("desk.css")?)),
        ("icon.svg", style("icon.svg")?.into()),
    ];
    if ensure_target()? {
        let [script, module] = browser_half(&root, &out, "hydrate")?;
        assets.extend([("pkg/grasp.js", script), ("pkg/grasp_bg.wasm", module)]);
        let [script, module] = browser_half(&root, &out, "hydrate,staff-islands")?;
        assets.extend([("staff/pkg/grasp.js", script), ("staff/pkg/grasp_bg.wasm", module)]);
    } else if env::var_os(REQUIRE).is_some() {
        return Err(MISSING.into());
    } else {
        println!("cargo::warning={MISSING}");
        println!("cargo::rustc-env=GRASP_MISSING_BROWSER_HALF={MISSING}");
    }
    pack(&assets, &out)
}

fn ensure_target() -> Result<bool> {
    let output = Command::new(env::var("RUSTC")?)
        .args(["--print", "target-libdir", "--target", TARGET])
        .output()?;
    let library = PathBuf::from(String::from_utf8(output.stdout)?.trim());
    if library.exists() {
        return Ok(true);
    }
    // A path that is missing counts as changed, so the next build looks again.
    println!("cargo::rerun-if-changed={}", library.display());
    println!(
        "cargo::warning=The {TARGET} target is missing; running `rustup target add {TARGET}`."
    );
    let Ok(mut rustup) =
        Command::new("rustup").args(["target", "add", TARGET]).stdout(Stdio::null()).spawn()
    else {
        return Ok(false);
    };
    let deadline = Instant::now() + Duration::from_secs(180);
    while rustup.try_wait()?.is_none() {
        if Instant::now() > deadline {
            rustup.kill()?;
        }
        thread::sleep(Duration::from_millis(200));
    }
    Ok(library.exists())
}

/// Gives its script and its WebAssembly.
fn browser_half(root: &Path, out: &Path, features: &str) -> Result<[Vec<u8>; 2]> {
    let profile = if env::var("PROFILE")? == "release" { "browser" } else { "browser-dev" };
    // The outer build locks its own folder. This one sits beside it, where every profile can share it.
    let target_dir = out.ancestors().nth(4).unwrap_or(out).join("browser");
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo
        .current_dir(root)
        .args(["rustc", "--locked", "--package", "app", "--lib", "--features", features])
        .args(["--crate-type", "cdylib", "--target", TARGET, "--profile", profile, "--target-dir"])
        .arg(&target_dir)
        .env("CARGO_BUILD_BUILD_DIR", &target_dir)
        .stdout(Stdio::null());
    // These are meant for the server's build, or for Clippy.
    for variable in
        ["RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS", "RUSTC_WRAPPER", "RUSTC_WORKSPACE_WRAPPER"]
    {
        cargo.env_remove(variable);
    }
    if !cargo.status()?.success() {
        return Err("the browser half did not compile".into());
    }
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(target_dir.join(TARGET).join(profile).join("app.wasm"))
        .out_name("grasp")
        .web(true)?
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(out)?;
    Ok([trimmed(&fs::read_to_string(out.join("grasp.js"))?), fs::read(out.join("grasp_bg.wasm"))?])
}

/// Without indentation, or lines of comment, which every student would download.
fn trimmed(source: &str) -> Vec<u8> {
    let is_comment =
        |line: &str| line.starts_with("//") || line.starts_with("/*") && line.ends_with("*/");
    let lines = source.lines().map(str::trim).filter(|line| !line.is_empty() && !is_comment(line));
    Vec::from_iter(lines).join("\n").into()
}

/// Writes each asset plain and in both encodings, and the list that `src/assets.rs` includes.
fn pack(assets: &[(&str, Vec<u8>)], out: &Path) -> Result<()> {
    let quality = if env::var("PROFILE")? == "release" { 11 } else { 4 };
    let mut list = String::new();
    for (index, (name, bytes)) in assets.iter().enumerate() {
        let [plain, gzip, brotli] =
            ["", ".gz", ".br"].map(|ending| out.join(format!("asset{index}{ending}")));
        fs::write(&plain, bytes)?;
        let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
        encoder.write_all(bytes)?;
        fs::write(&gzip, encoder.finish()?)?;
        let settings = brotli::enc::BrotliEncoderParams { quality, ..Default::default() };
        brotli::BrotliCompress(&mut &bytes[..], &mut fs::File::create(&brotli)?, &settings)?;
        list += &format!(
            "Asset {{ name: {name:?}, plain: include_bytes!({plain:?}), \
             encoded: [(\"br\", include_bytes!({brotli:?})), (\"gzip\", include_bytes!({gzip:?}))] }},"
        );
    }
    fs::write(out.join("assets.rs"), format!("&[{list}]"))?;
    let mut hasher = DefaultHasher::new();
    assets.hash(&mut hasher);
    println!("cargo::rustc-env=GRASP_ASSET_ROOT=/assets/{:x}", hasher.finish());
    Ok(())
}
