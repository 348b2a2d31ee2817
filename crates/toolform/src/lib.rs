//! toolform

mod budget;
