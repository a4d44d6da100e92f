//! One statement on one connection.

use rusqlite::types::ValueRef;
use rusqlite::{CachedStatement, Connection};

use crate::db::row::{Cell, Row, Visitor};
use crate::db::{Query, Value};
use crate::{Error, Result};

pub fn run(connection: &Connection, query: &Query) -> Result<u64> {
    let mut statement = prepared(connection, query)?;
    let mut rows = statement.raw_query();
    while rows.next()?.is_some() {}
    Ok(connection.changes())
}

pub fn visit(connection: &Connection, query: &Query, visitor: Visitor<'_>) -> Result<()> {
    let mut statement = prepared(connection, query)?;
    let mut row = Row::named(statement.column_names());
    let mut rows = statement.raw_query();
    while let Some(found) = rows.next()? {
        for (index, cell) in row.cells.iter_mut().enumerate() {
            match found.get_ref(index)? {
                ValueRef::Null => *cell = Cell::Null,
                ValueRef::Integer(number) => *cell = Cell::Integer(number),
                other => cell.set_text(other.as_str().map_err(Error::internal)?),
            }
        }
        visitor(&mut row)?;
    }
    Ok(())
}

fn prepared<'a>(connection: &'a Connection, query: &Query) -> Result<CachedStatement<'a>> {
    let mut statement = connection.prepare_cached(&query.text)?;
    // To SQLite `$2` is a name, whose index is that of its first appearance.
    for index in 1..=statement.parameter_count() {
        let number =
            statement.parameter_name(index).and_then(|name| name[1..].parse::<usize>().ok());
        match number.and_then(|number| query.values.get(number.checked_sub(1)?)) {
            Some(Value::Integer(value)) => statement.raw_bind_parameter(index, value)?,
            Some(Value::Text(value)) => statement.raw_bind_parameter(index, value)?,
            Some(Value::Boolean(value)) => statement.raw_bind_parameter(index, value)?,
            None => {
                return Err(Error::Internal(format!(
                    "A parameter has no value in: {}",
                    query.text
                )));
            }
        }
    }
    Ok(statement)
}
