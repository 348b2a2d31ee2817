//! The four calls as Rust types, with the constraints of their schemas. Nothing reads their fields:
//! building them is the work.
#![expect(dead_code)]

use schemars::JsonSchema;
use serde::Deserialize;

/// A timetable query.
#[derive(Deserialize, JsonSchema)]
pub struct Flat {
    #[schemars(length(min = 1, max = 200))]
    station: String,
    direction: Direction,
    #[schemars(range(min = 1, max = 20))]
    limit: u8,
    step_free: Option<bool>,
    #[schemars(length(max = 8))]
    line: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Direction {
    Arrivals,
    Departures,
}

/// A shipment.
#[derive(Deserialize, JsonSchema)]
pub struct Nested {
    #[schemars(length(min = 1, max = 200))]
    title: String,
    #[schemars(length(max = 2000))]
    instructions: String,
    #[schemars(extend("format" = "date-time"))]
    earliest: String,
    #[schemars(extend("format" = "date-time"))]
    latest: String,
    #[schemars(pattern("^[A-Za-z_]+/[A-Za-z_]+$"))]
    zone: String,
    service: Service,
    #[schemars(length(min = 1, max = 50))]
    contacts: Vec<Contact>,
    destination: Destination,
    #[schemars(length(max = 5))]
    alerts: Vec<Alert>,
    #[schemars(inner(pattern("^[a-z0-9-]+$")), extend("uniqueItems" = true))]
    marks: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Service {
    Economy,
    Standard,
    Express,
}

#[derive(Deserialize, JsonSchema)]
struct Contact {
    #[schemars(length(min = 1))]
    name: String,
    #[schemars(email)]
    email: String,
    role: Role,
    notify: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Role {
    Sender,
    Receiver,
    Observer,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Destination {
    Depot {
        site: String,
        #[schemars(pattern(r"^[A-Z]-\d{3}$"))]
        dock: String,
    },
    Locker {
        #[schemars(pattern("^https://"))]
        url: String,
        code: Option<String>,
    },
    Door {
        #[schemars(pattern(r"^\+\d{7,15}$"))]
        phone: String,
    },
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Alert {
    Push {
        #[schemars(range(max = 40320))]
        minutes: u32,
    },
    Email {
        #[schemars(range(max = 40320))]
        minutes: u32,
        #[schemars(length(max = 100))]
        subject: String,
    },
}

/// A file write.
#[derive(Deserialize, JsonSchema)]
pub struct Code {
    #[schemars(pattern(r"^[\w./-]+$"), length(max = 255))]
    path: String,
    content: String,
    mode: Mode,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Create,
    Replace,
    Append,
}

/// A table.
#[derive(Deserialize, JsonSchema)]
pub struct Records {
    #[schemars(pattern("^[a-z_]+$"))]
    table: String,
    #[schemars(length(max = 10_000))]
    rows: Vec<Row>,
}

#[derive(Deserialize, JsonSchema)]
struct Row {
    #[schemars(range(min = 1, max = 1_000_000_000))]
    id: u64,
    #[schemars(pattern(r"^[A-Z]{3}-\d{5}$"))]
    lot: String,
    #[schemars(length(min = 1, max = 100))]
    name: String,
    #[schemars(range(min = 0))]
    price: f64,
    #[schemars(range(max = 100_000))]
    count: u32,
    state: State,
    #[schemars(length(max = 8))]
    marks: Vec<String>,
    note: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum State {
    Stored,
    Sown,
    Expired,
}
