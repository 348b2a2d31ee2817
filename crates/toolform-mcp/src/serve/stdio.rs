//! A session of lines. Unlike rmcp's own transport, it bounds what is open, and answers every
//! request: one that cannot be read, one that repeats an id, and one that outlasts the input.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServiceExt};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep, timeout};

use super::capacity::Reservation;
use super::exchange::{Exchange, Outcome, Stop};
use super::request::Prepared;
use super::service::Service;
use crate::lines::{Line, LineReader};
use crate::rpc::{self, Message};
use crate::{Error, stray};

/// How long open calls may run once the input has ended, and then how long their answers may take.
const LAST_ANSWERS: Duration = Duration::from_secs(5);

/// The requests that rmcp has yet to answer.
type OpenRequests = watch::Sender<HashMap<RequestId, (Arc<Exchange>, Reservation)>>;

/// A line that waits to be written. It holds its request's room, which bounds the queue.
struct Outgoing {
    response: String,
    outcome: Option<Outcome>,
    _reservation: Option<Reservation>,
}

/// Serves until the input has ended and all is answered, or until the output fails.
pub(super) async fn serve<C: Clone + Send + Sync + 'static>(
    service: Service<C>,
    input: impl AsyncRead + Unpin,
    output: impl AsyncWrite + Unpin,
) -> Result<(), Error> {
    let (to_rmcp, incoming) = mpsc::channel(1);
    let (outgoing, queue) = mpsc::unbounded_channel();
    let (open, (writing, is_writing)) = (OpenRequests::default(), watch::channel(false));
    let transport = ChannelTransport { incoming, outgoing: outgoing.clone(), open: open.clone() };
    let reader =
        Reader { service: service.clone(), to_rmcp, outgoing, open, is_writing, is_stalled: false };

    let protocol = async {
        match service.serve(transport).await {
            Ok(running) => Ok(running.waiting().await.map(drop).map_err(io::Error::from)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(Error::Protocol(error.to_string())),
        }
    };
    let mut ended = Ok(());
    let session = async {
        let mut protocol = std::pin::pin!(protocol);
        ended = tokio::select! {
            ended = &mut protocol => ended,
            () = reader.read(LineReader::new(input)) => protocol.await,
        };
        sleep(LAST_ANSWERS).await;
    };
    tokio::select! {
        () = session => {}
        // A client that no longer listens has ended the session.
        _ = write(queue, output, writing) => {}
    }
    ended
}

/// Writes each line, until nobody is left to queue one.
async fn write(
    mut queue: mpsc::UnboundedReceiver<Outgoing>,
    mut output: impl AsyncWrite + Unpin,
    writing: watch::Sender<bool>,
) -> io::Result<()> {
    while let Some(Outgoing { response, outcome, _reservation }) = queue.recv().await {
        writing.send_replace(true);
        let (mut line, _turn) = match outcome {
            Some(Outcome { answer, turn }) => (answer.fill(&response), turn),
            None => (response, None),
        };
        line.reserve_exact(1);
        line.push('\n');
        output.write_all(line.as_bytes()).await?;
        output.flush().await?;
        writing.send_replace(false);
    }
    Ok(())
}

struct Reader<C> {
    service: Service<C>,
    to_rmcp: mpsc::Sender<ClientJsonRpcMessage>,
    outgoing: mpsc::UnboundedSender<Outgoing>,
    open: OpenRequests,
    is_writing: watch::Receiver<bool>,
    /// Whether the last call found no room, so that the next need not wait to learn the same.
    is_stalled: bool,
}

impl<C: Clone + Send + Sync + 'static> Reader<C> {
    async fn read(mut self, mut input: LineReader<impl AsyncRead + Unpin>) {
        while let Some(line) = input.next().await {
            let (line, reason) = match line {
                Line::Unreadable { ends, reason } => (ends, reason),
                Line::Text(line) => match parse(&line) {
                    Ok((message, exchange, size)) => {
                        drop(line);
                        self.take(message, exchange, size).await;
                        continue;
                    }
                    Err(reason) => (line, reason),
                },
            };
            if !wants_no_answer(&line) {
                self.refuse(rpc::unreadable(&line, &reason)).await;
            }
        }
        let mut open = self.open.subscribe();
        let _ = timeout(LAST_ANSWERS, open.wait_for(HashMap::is_empty)).await;
        open.borrow().values().for_each(|(exchange, _)| exchange.stop(Stop::InputEnded));
    }

    async fn take(
        &mut self,
        mut message: ClientJsonRpcMessage,
        exchange: Arc<Exchange>,
        size: Size,
    ) {
        match &message {
            JsonRpcMessage::Request(request) => {
                let id = request.id.clone();
                if self.is_open(&id).await {
                    return self.refuse(rpc::repeated_id(&id)).await;
                }
                let reservation = self.admit(&exchange, size).await;
                message.insert_extension(Arc::clone(&exchange));
                self.open.send_modify(|open| drop(open.insert(id, (exchange, reservation))));
            }
            // rmcp would drop the answer unseen, and the request would stay open here.
            JsonRpcMessage::Notification(it)
                if let ClientNotification::CancelledNotification(cancel) = &it.notification =>
            {
                let open = self.open.borrow();
                if let Some((exchange, _)) =
                    cancel.params.request_id.as_ref().and_then(|id| open.get(id))
                {
                    exchange.stop(Stop::Cancelled);
                }
                return;
            }
            _ => {}
        }
        let _ = self.to_rmcp.send(message).await;
    }

    /// Whether a request with this id is open. One that was cancelled is given time to end.
    async fn is_open(&self, id: &RequestId) -> bool {
        let mut open = self.open.subscribe();
        let settled = open.wait_for(|open| {
            open.get(id).is_none_or(|(exchange, _)| exchange.stop_reason() != Some(Stop::Cancelled))
        });
        settled.await.is_ok_and(|open| open.contains_key(id))
    }

    /// Finds room for a request, and nothing is read meanwhile. Where the calls before it do not
    /// end, a call is refused, since the message that cancels them may be behind it.
    async fn admit(&mut self, exchange: &Exchange, size: Size) -> Reservation {
        if let Some(bytes) = size.of_call {
            let calls = self.service.calls();
            let mut reservation = calls.try_reserve(bytes);
            while reservation.is_none() && !self.is_stalled {
                reservation = calls.reserve(bytes).await;
                self.is_stalled = !*self.is_writing.borrow();
            }
            self.is_stalled = reservation.is_none();
            if let Some(reservation) = reservation {
                return reservation;
            }
            drop(exchange.take_arguments());
            exchange.stop(Stop::Busy);
        }
        self.room_for_an_answer(size.of_envelope).await
    }

    /// This waits only while the client takes no answers.
    async fn room_for_an_answer(&self, bytes: usize) -> Reservation {
        loop {
            if let Some(reservation) = self.service.others().reserve(bytes).await {
                return reservation;
            }
        }
    }

    async fn refuse(&self, response: String) {
        let _reservation = Some(self.room_for_an_answer(response.len()).await);
        let _ = self.outgoing.send(Outgoing { response, outcome: None, _reservation });
    }
}

/// The bytes that a request holds.
#[derive(Debug, Clone, Copy)]
struct Size {
    of_envelope: usize,
    /// With its arguments, if it is a call.
    of_call: Option<usize>,
}

fn parse(line: &str) -> Result<(ClientJsonRpcMessage, Arc<Exchange>, Size), String> {
    let request = Prepared::new(line, |_| None)?;
    let message = serde_json::from_str(&request.envelope).map_err(|error| error.to_string())?;
    let size = Size {
        of_envelope: request.envelope_bytes(),
        of_call: request.is_call.then(|| request.bytes()),
    };
    Ok((message, Exchange::new(request.arguments), size))
}

fn wants_no_answer(line: &str) -> bool {
    Message::parse(line).is_ok_and(|message| message.id.is_some() != message.method.is_some())
        || stray::id_of_answer(line).is_some()
}

/// rmcp's end of the session.
struct ChannelTransport {
    incoming: mpsc::Receiver<ClientJsonRpcMessage>,
    outgoing: mpsc::UnboundedSender<Outgoing>,
    open: OpenRequests,
}

impl Transport<RoleServer> for ChannelTransport {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let id = match &message {
            JsonRpcMessage::Response(response) => Some(&response.id),
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            _ => None,
        };
        let mut request = None;
        self.open.send_modify(|open| request = id.and_then(|id| open.remove(id)));
        let (exchange, _reservation) = request.unzip();
        if exchange.as_ref().and_then(|it| it.stop_reason()) != Some(Stop::Cancelled) {
            let outcome = exchange.and_then(|exchange| exchange.take_outcome());
            let response = rpc::text(&message);
            let _ = self.outgoing.send(Outgoing { response, outcome, _reservation });
        }
        std::future::ready(Ok(()))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.incoming.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
