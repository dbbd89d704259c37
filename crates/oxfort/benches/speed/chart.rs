//! The speed-ups as bars on a logarithmic scale, which start from the peers' speed.

use std::fmt::Write;

use crate::Row;

const WIDTH: f64 = 760.0;
const LINE: f64 = 18.0;
const TOP: f64 = 56.0;
/// Where a speed-up of one lies, and the width of each doubling.
const LEVEL: f64 = 300.0;
const DOUBLING: f64 = 84.0;
const SERIES: [(&str, &str); 2] = [("-O3 -march=native", "#c2410c"), ("-O2", "#64748b")];

fn position(gain: f64) -> f64 {
    LEVEL + DOUBLING * gain.log2()
}

pub fn draw(rows: &[Row]) -> String {
    let folders = rows.chunk_by(|one, other| one.folder == other.folder);
    let height = TOP + LINE * (rows.len() + folders.clone().count()) as f64;
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="12">
<rect width="100%" height="100%" fill="#fff"/>
<text x="12" y="20" font-weight="bold">Run-time speed-up over the faster peer</text>
"##
    );
    for (left, (name, colour)) in [440, 610].into_iter().zip(SERIES) {
        let text = left + 16;
        writeln!(
            svg,
            r#"<rect x="{left}" y="10" width="12" height="12" fill="{colour}"/><text x="{text}" y="20">{name}</text>"#
        )
        .unwrap();
    }
    for gain in [0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0] {
        let (x, colour) = (position(gain), if gain == 1.0 { "#334155" } else { "#e2e8f0" });
        writeln!(
            svg,
            r#"<path d="M{x} 48V{height}" stroke="{colour}"/><text x="{x}" y="44" text-anchor="middle">{gain}x</text>"#
        )
        .unwrap();
    }
    let mut y = TOP - 4.0;
    for folder in folders {
        writeln!(svg, r#"<text x="12" y="{}" font-weight="bold">{}</text>"#, y + 11.0, folder[0].folder).unwrap();
        for row in folder {
            writeln!(svg, r#"<text x="104" y="{}">{}</text>"#, y + 11.0, row.name).unwrap();
            for ((gain, (_, colour)), top) in [row.tuned, row.plain].into_iter().zip(SERIES).zip([y, y + 7.0]) {
                let (left, width) = (position(gain).min(LEVEL), (position(gain) - LEVEL).abs().max(1.0));
                writeln!(svg, r#"<rect x="{left:.1}" y="{top}" width="{width:.1}" height="7" fill="{colour}"/>"#)
                    .unwrap();
            }
            y += LINE;
        }
        y += LINE;
    }
    svg + "</svg>\n"
}
