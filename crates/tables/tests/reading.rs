use tables::read;

const REQUIRED: &[&str] = &["name", "full_text"];
const CLEAN: &str = "name,full_text\nZoë,\"a, \"\"b\"\"\nc\"\nAl,5'2\"\n";

fn cells(bytes: &[u8]) -> Vec<Vec<String>> {
    read(bytes, REQUIRED).unwrap().rows.into_iter().map(|row| row.cells).collect()
}

fn refusal(bytes: &[u8]) -> String {
    read(bytes, REQUIRED).unwrap_err().to_string()
}

#[test]
fn every_way_of_saving_gives_the_same_cells() {
    let expected = [["Zoë", "a, \"b\"\nc"], ["Al", "5'2\""]];
    let utf_16 =
        |unit: fn(u16) -> [u8; 2], text: &str| text.encode_utf16().flat_map(unit).collect();
    let separated =
        |separator: &str| CLEAN.replace(',', separator).replace(&format!("a{separator} "), "a, ");
    let files: [Vec<u8>; 12] = [
        CLEAN.into(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")).into(),
        CLEAN.replace('\n', "\r").into(),
        format!("sep=;\n{}", separated(";")).into(),
        separated("\t").into(),
        separated("|").into(),
        format!("\"My\" class, 2nd term\n\n{CLEAN},\n \n").into(),
        CLEAN.replace("name,full_text", " NAME ,Full Text,,").into(),
        format!("{CLEAN}name,full_text\n").into(),
        CLEAN.chars().map(|letter| letter as u8).collect(),
        utf_16(u16::to_le_bytes, &format!("\u{feff}{CLEAN}")),
        utf_16(u16::to_be_bytes, CLEAN),
    ];
    for file in files {
        assert_eq!(cells(&file), expected, "{}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn rows_know_their_line_and_an_assumed_encoding_is_reported() {
    let table = read(b"title\nname,full_text\n\n\xe9,\"1\n2\"\n\n\nb,3", REQUIRED).unwrap();
    assert_eq!(table.rows.iter().map(|row| row.line).collect::<Vec<_>>(), [4, 8]);
    assert!(table.assumptions[0].contains("Windows-1252"));
}

#[test]
fn what_could_lose_or_shift_a_cell_is_refused_with_its_line() {
    for (file, reason) in [
        (&b"name,full_text\na,\"open\nb,c\n"[..], "line 2 a cell begins"),
        (b"name,full_text\na,\"open\nb,\"c\"\n", "line 2 a cell begins"),
        (b"name,full_text\na,b\nc,1,5\n", "Line 3 has 3 cells"),
        (b"name,full_text\na\n", "Line 2 has 1 cells"),
        (b"name,full_text\n\xc3\xa9,\xc3\xa9\n\xe9,b\n", "Line 3 is not UTF-8"),
        (b"name;text\n", "no column named full_text."),
        (b"", "no column named name or full_text"),
        (b"PK\x03\x04", "workbook"),
    ] {
        assert!(refusal(file).contains(reason), "{}", refusal(file));
    }
    let twice = read(b"name,full_text,Name\n", REQUIRED).unwrap();
    assert!(twice.column("name").unwrap_err().to_string().contains("1 and 3"));
}
