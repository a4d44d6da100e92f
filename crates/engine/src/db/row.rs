//! Reads a row of either database as any `Deserialize` type.
//!
//! A struct's fields are found by name, and one that names no column is itself read from the row.
//! A tuple's plain values take the columns in order. A struct, map or list within a column is JSON.

use std::time::Duration;

use futures::stream::BoxStream;
use futures::{FutureExt, TryStreamExt};
use serde::de::value::BorrowedStrDeserializer;
use serde::de::{DeserializeSeed, Error as _, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Error as Misfit;
use sqlx::Either;

use crate::Result;

const FEW_ROWS: usize = 2000;

type Decoded<T> = std::result::Result<T, Misfit>;

pub trait Row {
    fn width(&self) -> usize;
    fn name(&self, column: usize) -> &str;
    fn datum(&self, column: usize) -> sqlx::Result<Datum<'_>>;
}

/// A boolean is 0 or 1.
#[derive(Clone, Copy)]
pub enum Datum<'a> {
    Null,
    Integer(i64),
    Text(&'a str),
}

/// Takes each row of a result as it arrives.
pub type Sink<'a> = &'a mut (dyn FnMut(&dyn Row) -> Result<()> + Send);

/// A struct that one column holds, where a bare one would stand for the whole row.
#[derive(Deserialize)]
pub struct Json<T>(pub T);

pub fn decode<'a, T: Deserialize<'a>>(row: &'a dyn Row) -> Result<T> {
    Ok(T::deserialize(&mut Columns { row, next: 0, fields: None })?)
}

/// Gives the number of rows that the last statement changed.
pub(super) async fn drain<Done, R: Row>(
    mut steps: BoxStream<'_, sqlx::Result<Either<Done, R>>>,
    changed: fn(&Done) -> u64,
    sink: Sink<'_>,
) -> Result<u64> {
    let (mut count, mut rows) = (0, 0);
    loop {
        // Being woken for each row of a long result costs more than reading it, so let them gather.
        let ready = if rows > FEW_ROWS {
            steps.try_next().now_or_never()
        } else {
            Some(steps.try_next().await)
        };
        match ready.transpose()? {
            Some(None) => return Ok(count),
            Some(Some(Either::Left(done))) => count = changed(&done),
            Some(Some(Either::Right(row))) => sink(&row).map(|()| rows += 1)?,
            None => tokio::time::sleep(Duration::from_millis(1)).await,
        }
        // Nor may it keep its thread from the students.
        tokio::task::coop::consume_budget().await;
    }
}

struct Columns<'a> {
    row: &'a dyn Row,
    next: usize,
    /// Those still to come, while a struct is being read.
    fields: Option<&'static [&'static str]>,
}

impl<'a> Columns<'a> {
    fn take(&mut self) -> Decoded<Datum<'a>> {
        self.next += 1;
        self.row.datum(self.next - 1).map_err(Misfit::custom)
    }

    /// Fields tend to be in the order of their columns.
    fn find(&self, field: &str) -> Option<usize> {
        let mut columns = (self.next..self.row.width()).chain(0..self.next.min(self.row.width()));
        columns.find(|&column| self.row.name(column) == field)
    }
}

impl<'de> SeqAccess<'de> for Columns<'de> {
    type Error = Misfit;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Decoded<Option<T::Value>> {
        let Some([field, rest @ ..]) = self.fields else {
            return seed.deserialize(self).map(Some);
        };
        self.fields = Some(rest);
        let value = match self.find(field) {
            Some(column) => {
                self.next = column;
                seed.deserialize(self.take()?)
            }
            // No column is next, so a plain value fails.
            None => seed.deserialize(&mut Columns { next: self.row.width(), ..*self }),
        };
        value.map(Some).map_err(|cause| Misfit::custom(format!("{field}: {cause}")))
    }
}

macro_rules! from_next_column {
    ($($method:ident($($name:ident: $kind:ty),*)),+) => {$(
        fn $method<V: Visitor<'de>>(self, $($name: $kind,)* visitor: V) -> Decoded<V::Value> {
            self.take()?.$method($($name,)* visitor)
        }
    )+};
}

impl<'de> Deserializer<'de> for &mut Columns<'de> {
    type Error = Misfit;

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Decoded<V::Value> {
        visitor.visit_seq(Columns { row: self.row, next: 0, fields: Some(fields) })
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Decoded<V::Value> {
        visitor.visit_seq(Columns { fields: None, ..*self })
    }

    from_next_column! {
        deserialize_any(), deserialize_bool(), deserialize_u64(), deserialize_option(),
        deserialize_seq(), deserialize_map(), deserialize_newtype_struct(name: &'static str),
        deserialize_enum(name: &'static str, variants: &'static [&'static str])
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 f32 f64 char str string bytes byte_buf unit unit_struct
        tuple_struct identifier ignored_any
    }
}

macro_rules! from_json {
    ($($method:ident($($name:ident: $kind:ty),*)),+) => {$(
        fn $method<V: Visitor<'de>>(self, $($name: $kind,)* visitor: V) -> Decoded<V::Value> {
            serde_json::Deserializer::from_str(self.text()?).$method($($name,)* visitor)
        }
    )+};
}

impl<'a> Datum<'a> {
    fn text(self) -> Decoded<&'a str> {
        if let Self::Text(text) = self { Ok(text) } else { Err(Misfit::custom("it is no text")) }
    }

    fn integer(self) -> Decoded<i64> {
        if let Self::Integer(number) = self { Ok(number) } else { Err(Misfit::custom("no number")) }
    }
}

impl<'de> Deserializer<'de> for Datum<'de> {
    type Error = Misfit;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Decoded<V::Value> {
        match self {
            Self::Null => visitor.visit_unit(),
            Self::Integer(number) => visitor.visit_i64(number),
            Self::Text(text) => visitor.visit_borrowed_str(text),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Decoded<V::Value> {
        visitor.visit_bool(self.integer()? != 0)
    }

    /// A seed uses all 64 bits, and so may be stored as a negative number.
    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Decoded<V::Value> {
        visitor.visit_u64(self.integer()? as u64)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Decoded<V::Value> {
        if let Self::Null = self { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Decoded<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Decoded<V::Value> {
        match self.text()? {
            json if json.starts_with('{') => {
                serde_json::Deserializer::from_str(json).deserialize_enum(name, variants, visitor)
            }
            word => visitor.visit_enum(BorrowedStrDeserializer::new(word)),
        }
    }

    from_json! {
        deserialize_seq(), deserialize_map(),
        deserialize_struct(name: &'static str, fields: &'static [&'static str])
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 f32 f64 char str string bytes byte_buf unit unit_struct tuple
        tuple_struct identifier ignored_any
    }
}
