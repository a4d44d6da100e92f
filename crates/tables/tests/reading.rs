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
    read(bytes).unwrap().rows.into_iter().map(|row| row.cells.to_vec()).collect()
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
        utf_16(u16::to_be_bytes, &format!("\u{feff}{CLEAN}")),
        JSON_LINES.into(),
        format!("[{}]", JSON_LINES.replace("\n\n", ",")).into(),
        workbook(&[&[&["My class"], &[], &["Name", "Full text"], &expected[0], &expected[1]], &[]]),
    ];
    for file in files {
        assert_eq!(cells(&file), expected, "{}", String::from_utf8_lossy(&file));
        // The same with no name to go by.
        assert_eq!(tables::read(&file[..], None, &|_| false).unwrap(), read(&file).unwrap());
    }
}

#[test]
fn rows_know_their_line_and_an_assumed_encoding_is_reported() {
    let table = read(b"title\nname,full_text\n\n\xe9,\"1\n2\"\n\n\nb,3").unwrap();
    assert_eq!(table.rows.iter().map(|row| row.line).collect::<Vec<_>>(), [4, 8]);
    assert!(table.assumptions[0].contains("read as windows-125"));
}

#[test]
fn what_could_lose_or_shift_a_cell_is_refused_with_its_line() {
    for (file, reason) in [
        (&b"name,full_text\na,\"open\nb,c\n"[..], "line 2 a cell begins"),
        (b"name,full_text\na,\"open\nb,\"c\"\n", "line 2 a cell begins"),
        (b"name,full_text\na,b\nc,1,5\n", "Line 3 has 3 cells"),
        (b"name,full_text\na\n", "Line 2 has 1 cells"),
        (b"n\0a\0m\0e\0", "not text in a known encoding"),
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
    assert_eq!(
        tables::read(&file[..], Some("sheet2"), &|_| false).unwrap().rows[0].cells.to_vec(),
        ["b"]
    );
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

#[test]
fn a_cyrillic_file_from_windows_is_read() {
    let text = "name,full_text\nМария,Остаток каждый раз становится меньше";
    let (file, ..) = encoding_rs::WINDOWS_1251.encode(text);
    assert_eq!(cells(&file), [["Мария", "Остаток каждый раз становится меньше"]]);
}

#[test]
fn a_merged_cell_holds_for_each_of_its_rows_and_a_percentage_stays_one() {
    let mut book = rust_xlsxwriter::Workbook::new();
    let (sheet, format) = (book.add_worksheet(), rust_xlsxwriter::Format::new());
    sheet
        .write_row(0, 0, ["name", "full_text"])
        .unwrap()
        .merge_range(1, 0, 2, 0, "Zoë", &format)
        .unwrap();
    sheet.write_with_format(1, 1, 0.07, &format.clone().set_num_format_index(9)).unwrap();
    sheet.write_with_format(2, 1, 0.5, &format.set_num_format("0.0%")).unwrap();
    assert_eq!(cells(&book.save_to_buffer().unwrap()), [["Zoë", "7%"], ["Zoë", "50%"]]);
    assert_eq!(cells(include_bytes!("merged.xls")), [["Zoë", "a"], ["Zoë", "3"]]);
}

#[test]
fn an_open_document_spreadsheet_is_read() {
    use std::io::Write;
    let row = |texts: [&str; 2]| {
        let cell = |text| {
            format!(
                "<table:table-cell office:value-type='string'><text:p>{text}</text:p></table:table-cell>"
            )
        };
        format!("<table:table-row>{}</table:table-row>", texts.map(cell).concat())
    };
    let content = format!(
        "<table:table table:name='Grades'>{}{}</table:table>",
        row(["name", "full_text"]),
        row(["Al", "b"])
    );
    let mut file = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", ""),
        ("content.xml", &content),
    ] {
        file.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        file.write_all(text.as_bytes()).unwrap();
    }
    assert_eq!(cells(&file.finish().unwrap().into_inner()), [["Al", "b"]]);
}

/// A file is rewritten in place as it is read, and this one is far longer than the reader's buffer.
#[test]
fn a_long_file_keeps_each_cell_and_line() {
    let cells = ["é", "", "a \"b\"", "one\ntwo", "x,y", &"long ".repeat(3000)];
    let (mut file, mut expected) = ("A title\n\nrespondent,answer\n".to_owned(), Vec::new());
    for index in 0..200 {
        let (name, cell) = (format!("r{index}"), cells[index * index / 3 % cells.len()]);
        file += &"\n".repeat(index % 3);
        expected.push((file.matches('\n').count() + 1, vec![name.clone(), cell.to_owned()]));
        file += &match cell.contains([',', '"', '\n']) {
            true => format!("{name},\"{}\"\n", cell.replace('"', "\"\"")),
            false => format!("{name},{cell}\n"),
        };
    }
    let rows = tables::read(file, None, &|name| name == "answer").unwrap().rows;
    assert!(Vec::from_iter(rows.iter().map(|row| (row.line, row.cells.to_vec()))) == expected);
}
