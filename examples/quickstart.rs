//! Derives two tools, declares them, and decodes a call.

use schemars::JsonSchema;
use serde::Deserialize;
use std::collections::BTreeMap;
use toolform::{Target, Toolset};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Request {
    /// Dim the lamps.
    SetLamps {
        /// Brightness from 0 to 255, by room.
        levels: BTreeMap<String, u8>,
    },
    /// List the rooms.
    ListRooms,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let tools = Toolset::<Request>::derive()?.compile(Target::OpenAiChatStrict)?;
    println!("{}", serde_json::to_string_pretty(tools.declarations())?);

    // Strict mode has no maps, so the model was asked for a list of entries.
    let arguments = r#"{"levels": [{"key": "hall", "value": 128}]}"#;
    match tools.decode("set_lamps", arguments)?.value {
        Request::SetLamps { levels } => println!("{levels:?}"), // {"hall": 128}
        Request::ListRooms => println!("hall, kitchen"),
    }
    Ok(())
}
