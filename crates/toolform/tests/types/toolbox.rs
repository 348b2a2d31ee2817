//! Tools that run themselves.

use std::future::poll_fn;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::task::Poll;

use pollster::block_on;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolform::{
    Call, Calls, Compiled, Context, Handled, Job, Output, Reply, Stream, Target, Tool, Toolbox,
    Toolset, Turn,
};

#[derive(Deserialize, JsonSchema)]
struct Pair {
    a: u8,
    b: u8,
}

#[derive(Serialize, JsonSchema)]
struct Quotient {
    #[schemars(range(max = 100))]
    quotient: u8,
}

fn divide(Pair { a, b }: Pair, _: Context) -> Handled<Quotient> {
    Ok(Quotient { quotient: a.checked_div(b).ok_or("b is 0")? })
}

fn calls<C: Send + 'static>(toolbox: &Toolbox<C>, made: &[(&str, Value)]) -> Calls<Job<C>> {
    let blocks = made.iter().enumerate().map(|(at, (name, input))| {
        json!({"type": "tool_use", "id": format!("c{at}"), "name": name, "input": input})
    });
    let content: Value = blocks.collect();
    let tools = toolbox.compile(Target::Anthropic).expect("usable tools");
    let response = json!({"type": "message", "stop_reason": "tool_use", "content": content});
    tools.calls(&response).expect("a response")
}

fn outputs(replies: &[Reply]) -> Vec<Output> {
    replies.iter().map(|reply| reply.output().clone()).collect()
}

fn server(answer: &'static str) -> Toolbox {
    let schema = json!({"type": "object", "properties": {"q": {"type": "string"}}});
    Toolset::from_tools([Tool::new("search", "Search.", schema)]).handle_async(
        move |arguments, context: Context| async move {
            let text =
                format!("{answer} {:?} {} {arguments}", context.tool_source(), context.tool_name());
            Ok(Output::from_mcp(&json!({"content": [{"type": "text", "text": text}]})))
        },
    )
}

#[test]
fn input_and_output_are_both_validated() {
    let toolbox = Toolbox::new().tool("divide", "Divide.", divide);
    let made =
        [(6, 3), (6, 0), (300, 1), (222, 1)].map(|(a, b)| ("divide", json!({"a": a, "b": b})));
    assert_eq!(
        outputs(&calls(&toolbox, &made).run_blocking(())),
        [
            Output::data(json!({"quotient": 2})),
            Output::error("b is 0"),
            Output::error("Invalid arguments: a: expected at most 255, got 300"),
            Output::error(
                "The tool did run, but its result is invalid and is withheld: \
                 quotient: expected at most 100, got an integer"
            ),
        ]
    );
}

#[test]
fn every_kind_of_source_joins_one_set() {
    #[derive(Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    enum Text {
        Shout { text: String },
    }
    let toolbox = Toolbox::new()
        .tool("divide", "Divide.", divide)
        .async_tool("id", "Say the call's id.", async |(), context| {
            Ok(context.call_id().to_owned())
        })
        .join(Toolset::derive().unwrap().handle(|Text::Shout { text }, _| Ok(text.to_uppercase())))
        .join(server("page").prefixed("wiki"))
        .join(server("link").prefixed("web"));
    let made = [
        ("web_search", json!({"q": "a"})),
        ("shout", json!({"text": "hi"})),
        ("id", json!({})),
        ("wiki_search", json!({})),
    ];
    assert_eq!(
        outputs(&calls(&toolbox, &made).run_blocking(())),
        [r#"link Some("web") search {"q":"a"}"#, "HI", "c2", r#"page Some("wiki") search {}"#]
            .map(Output::text)
    );
}

#[test]
fn two_tools_with_one_name_suggest_a_prefix() {
    let error = server("a").join(server("b")).compile(Target::Gemini).unwrap_err().to_string();
    assert!(error.contains("search") && error.contains("prefix"), "{error}");
}

#[test]
fn a_handler_starts_only_on_a_valid_and_approved_call() {
    let log = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&log);
    let toolbox = Toolbox::<&str>::new().tool("add", "Add.", move |Pair { a, b }, user| {
        seen.lock().unwrap().push(format!("{} runs {a}", *user));
        Ok(a + b)
    });
    let made = [json!(1), json!(2), json!("x")].map(|a| ("add", json!({"a": a, "b": 1})));
    let replies = block_on(calls(&toolbox, &made).run_approved(|call| {
        log.lock().unwrap().push(format!("asked about {}", call.id()));
        if call.json().unwrap()["a"] == 1 { Err("The user said no.") } else { Ok("root") }
    }));
    assert_eq!(outputs(&replies)[..2], [Output::error("The user said no."), Output::data(3)]);
    assert!(replies[2].output().is_error());
    assert_eq!(*log.lock().unwrap(), ["asked about c0", "asked about c1", "root runs 2"]);
}

#[test]
fn the_context_hides_no_field_of_the_state() {
    #[derive(Clone)]
    struct User {
        id: &'static str,
        name: &'static str,
        state: &'static str,
    }
    let toolbox = Toolbox::<User>::new()
        .tool("who", "Name the user.", |(), user| Ok(json!([user.id, user.name, user.state])));
    let user = User { id: "7", name: "root", state: "awake" };
    let replies = calls(&toolbox, &[("who", json!({}))]).run_blocking(user);
    assert_eq!(outputs(&replies), [Output::data(["7", "root", "awake"])]);
}

#[test]
fn calls_run_concurrently_and_keep_their_order() {
    // Call number `a` can end only after `a` others have, so in sequence the first never would.
    let toolbox = Toolbox::<Arc<AtomicUsize>>::new().async_tool(
        "wait",
        "Wait.",
        async |Pair { a, .. }, ended| {
            let mut polls = 0..100;
            poll_fn(|task| {
                task.waker().wake_by_ref();
                let is_due =
                    ended.load(Ordering::SeqCst) == usize::from(a) || polls.next().is_none();
                if is_due { Poll::Ready(()) } else { Poll::Pending }
            })
            .await;
            Ok(ended.fetch_add(1, Ordering::SeqCst))
        },
    );
    let made = [2, 1, 0].map(|a| ("wait", json!({"a": a, "b": 0})));
    let replies = calls(&toolbox, &made).run_blocking(Arc::default());
    assert_eq!(outputs(&replies), [2, 1, 0].map(Output::data));
    assert_eq!(replies.iter().map(Reply::id).collect::<Vec<_>>(), ["c0", "c1", "c2"]);
}

#[test]
fn a_call_outlives_its_set_and_moves_to_another_thread() {
    let made = [("divide", json!({"a": 6, "b": 2}))];
    let running = calls(&Toolbox::new().tool("divide", "Divide.", divide), &made).run(());
    let replies = std::thread::spawn(|| block_on(running)).join().unwrap();
    assert_eq!(outputs(&replies), [Output::data(json!({"quotient": 3}))]);
}

const _: () = {
    const fn is_shareable<T: Send + Sync + 'static>() {}
    is_shareable::<(Toolbox, Compiled<Job>, Calls<Job>, Call<Job>, Stream<Job>, Reply, Turn)>();
};

#[test]
fn only_a_structured_result_has_an_output_schema() {
    let toolbox = Toolbox::new()
        .tool("divide", "Divide.", divide)
        .tool("text", "Text.", |(), _| Ok("a".to_owned()))
        .tool("nothing", "Nothing.", |(), _| Ok(()))
        .tool("any", "Any.", |(), _| Ok(json!(1)))
        .tool("picture", "A picture.", |(), _| Ok(Output::default().with_image("image/png", "")));
    let tools = toolbox.compile(Target::Mcp).unwrap();
    let schemas: Vec<bool> =
        tools.tools().iter().map(|tool| tool.output_schema().is_some()).collect();
    assert_eq!(schemas, [true, false, false, false, false]);
}
