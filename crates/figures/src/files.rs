//! The font is built in, so a figure looks the same on a server that has none.

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Options, Tree};

use crate::canvas::WIDTH;

const INCHES: f32 = 7.0;
/// A very long figure gets fewer dots to the inch, which bounds the memory that it takes.
const MOST_ROWS_OF_PIXELS: f32 = 16_000.0;

pub fn png(svg: &str) -> Result<Vec<u8>, String> {
    png_within(svg, 300.0 * INCHES / WIDTH as f32, MOST_ROWS_OF_PIXELS)
}

/// At less than `scale`, if a side would have more pixels than `longest`.
pub fn png_within(svg: &str, scale: f32, longest: f32) -> Result<Vec<u8>, String> {
    let tree = parse(svg)?;
    let scale = scale.min(longest / tree.size().height().max(tree.size().width()));
    let pixels = |length: f32| (length * scale).floor() as u32;
    let mut pixmap = Pixmap::new(pixels(tree.size().width()), pixels(tree.size().height()))
        .ok_or("the figure has no size")?;
    resvg::render(&tree, Transform::from_scale(scale, scale), &mut pixmap.as_mut());
    pixmap.encode_png().map_err(|error| error.to_string())
}

pub fn pdf(svg: &str) -> Result<Vec<u8>, String> {
    let page = svg2pdf::PageOptions { dpi: WIDTH as f32 / INCHES };
    svg2pdf::to_pdf(&parse(svg)?, svg2pdf::ConversionOptions::default(), page)
        .map_err(|error| error.to_string())
}

fn parse(svg: &str) -> Result<Tree, String> {
    let mut options = Options::default();
    options.fontdb_mut().load_font_data(dejavu::sans::regular().to_vec());
    Tree::from_str(svg, &options).map_err(|error| error.to_string())
}
