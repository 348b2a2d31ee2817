//! The four calls as Rust types. Nothing reads their fields: building them is the work.
#![expect(dead_code)]

use serde::Deserialize;

#[derive(Deserialize)]
pub(crate) struct Flat {
    station: String,
    direction: Direction,
    limit: u8,
    step_free: Option<bool>,
    line: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Direction {
    Arrivals,
    Departures,
}

#[derive(Deserialize)]
pub(crate) struct Nested {
    title: String,
    instructions: String,
    earliest: String,
    latest: String,
    zone: String,
    service: Service,
    contacts: Vec<Contact>,
    destination: Destination,
    alerts: Vec<Alert>,
    marks: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Service {
    Economy,
    Standard,
    Express,
}

#[derive(Deserialize)]
struct Contact {
    name: String,
    email: String,
    role: Role,
    notify: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Role {
    Sender,
    Receiver,
    Observer,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Destination {
    Depot { site: String, dock: String },
    Locker { url: String, code: Option<String> },
    Door { phone: String },
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Alert {
    Push { minutes: u32 },
    Email { minutes: u32, subject: String },
}

#[derive(Deserialize)]
pub(crate) struct Code {
    path: String,
    content: String,
    mode: Mode,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Create,
    Replace,
    Append,
}

#[derive(Deserialize)]
pub(crate) struct Records {
    table: String,
    rows: Vec<Row>,
}

#[derive(Deserialize)]
struct Row {
    id: u64,
    lot: String,
    name: String,
    price: f64,
    count: u32,
    state: State,
    marks: Vec<String>,
    note: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Stored,
    Sown,
    Expired,
}
