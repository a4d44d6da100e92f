use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::source::TableSource;
use super::{Format, TableName, formats};
use crate::{Error, Result, Word};

/// A ZIP file, in memory.
pub struct Zipped(ZipWriter<Cursor<Vec<u8>>>);

impl Zipped {
    pub fn new() -> Self {
        Self(ZipWriter::new(Cursor::new(Vec::new())))
    }

    pub fn add(&mut self, name: &str, content: impl AsRef<[u8]>) -> Result<()> {
        self.0.start_file(name, SimpleFileOptions::default()).map_err(Error::internal)?;
        self.write(content.as_ref())
    }

    /// In the folder `tables`.
    pub async fn add_table(
        &mut self,
        source: &mut TableSource,
        table: TableName,
        format: Format,
    ) -> Result<()> {
        self.add(&format!("tables/{}.{}", table.word(), format.extension()), [])?;
        let mut writer = formats::writer(format);
        source.turn_to(table, format);
        while let Some(part) = source.next_part().await? {
            writer.write(table, &part)?;
            self.write(&writer.take_ready().unwrap_or_default())?;
        }
        self.write(&writer.finish()?)
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.0.write_all(bytes).map_err(Error::internal)
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        Ok(self.0.finish().map_err(Error::internal)?.into_inner())
    }
}
