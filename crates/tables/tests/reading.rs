use rust_xlsxwriter::Workbook;
use tables::Table;

fn read(bytes: &[u8]) -> tables::Result<Table> {
    tables::read(bytes, None, &|name| ["name", "full_text"].contains(&name))
}

const CLEAN: &str = "name,full_text\nZoë,\"a, \"\"b\"\"\nc\"\nAl,5'2\"\n";

const JSON_LINES: &str = r#"{"name": "Zoë", "full_text": "a, \"b\"\nc"}

{"Full text": "5'2\"", "name": "Al"}"#;

fn workbook(sheets: &[&[&[&str]]]) -> Vec<u8> {
    let mut workbook = Workbook::new();
    for rows in sheets {
        let sheet = workbook.add_worksheet();
        for (row, cells) in (0..).zip(*rows) {
            sheet.write_row(row, 0, cells.iter().copied()).unwrap();
        }
    }
    workbook.save_to_buffer().unwrap()
}

fn cells(bytes: &[u8]) -> Vec<Vec<String>> {
    read(bytes).unwrap().rows.into_iter().map(|row| row.cells).collect()
}

fn refusal(bytes: &[u8]) -> String {
    read(bytes).unwrap_err().to_string()
}

#[test]
fn every_way_of_saving_gives_the_same_cells() {
    let expected = [["Zoë", "a, \"b\"\nc"], ["Al", "5'2\""]];
    let utf_16 =
        |unit: fn(u16) -> [u8; 2], text: &str| text.encode_utf16().flat_map(unit).collect();
    let separated =
        |separator: &str| CLEAN.replace(',', separator).replace(&format!("a{separator} "), "a, ");
    let files: [Vec<u8>; 15] = [
        CLEAN.into(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")).into(),
        CLEAN.replace('\n', "\r").into(),
        format!("sep=;\n{}", separated(";")).into(),
        separated("\t").into(),
        separated("|").into(),
        format!("\"My\" class, 2nd term, room 5\n\n{CLEAN},\n \n").into(),
        CLEAN.replace("name,full_text", " NAME ,Full Text,,").into(),
        format!("{CLEAN}name,full_text\n").into(),
        CLEAN.chars().map(|letter| letter as u8).collect(),
        utf_16(u16::to_le_bytes, &format!("\u{feff}{CLEAN}")),
        utf_16(u16::to_be_bytes, CLEAN),
        JSON_LINES.into(),
        format!("[{}]", JSON_LINES.replace("\n\n", ",")).into(),
        workbook(&[&[&["My class"], &[], &["Name", "Full text"], &expected[0], &expected[1]], &[]]),
    ];
    for file in files {
        assert_eq!(cells(&file), expected, "{}", String::from_utf8_lossy(&file));
        // The same with no name to go by.
        assert_eq!(tables::read(&file, None, &|_| false).unwrap(), read(&file).unwrap());
    }
}

#[test]
fn rows_know_their_line_and_an_assumed_encoding_is_reported() {
    let table = read(b"title\nname,full_text\n\n\xe9,\"1\n2\"\n\n\nb,3").unwrap();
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
        (b"", "is empty"),
        (b"{\"name\": 1}\n{\"name\": }", "line 2"),
        (b"{\"name\": 1, \"Name\": 2}", "key Name twice"),
        (&workbook(&[&[&["name", "full_text"], &["a", "b", "c"]]]), "Row 2 has a cell in column C"),
        (b"PK\x03\x04", "workbook"),
    ] {
        assert!(refusal(file).contains(reason), "{}", refusal(file));
    }
    let twice = read(b"name,full_text,Name\n").unwrap();
    assert!(twice.column("name").unwrap_err().to_string().contains("A and C"));
}

#[test]
fn of_two_sheets_one_must_be_named() {
    let file = workbook(&[&[&["name"], &["a"]], &[&["name"], &["b"]]]);
    assert!(refusal(&file).contains("Sheet1, Sheet2"));
    assert_eq!(tables::read(&file, Some("sheet2"), &|_| false).unwrap().rows[0].cells, ["b"]);
}

#[test]
fn neither_answers_that_look_like_headings_nor_a_title_with_a_date_become_the_header() {
    for (file, first_heading, is_noted) in [
        ("name,a,b\nx,name,full text\ny,1,2\n", "name", false),
        ("who,a,b\nx,name,name\n", "who", false),
        ("Week 3,,5 January\nwho,a,b\nx,1,2\n", "who", true),
        (",a,b\n1,x,y\n", "", false),
    ] {
        let table = read(file.as_bytes()).unwrap();
        assert_eq!(
            (table.headings[0].as_str(), !table.assumptions.is_empty()),
            (first_heading, is_noted),
            "{file}"
        );
    }
}
