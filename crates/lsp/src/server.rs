//! The loop over an editor's messages, the documents that it has open, and their diagnostics.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;
use index::{Host, Interruption, Text, Workspace};
use lsp_server::{Connection, ErrorCode, Message, Response};
use lsp_types::notification::{self as notice, Notification};
use lsp_types::request::{self, Request};
use lsp_types::{ClientCapabilities, PublishDiagnosticsParams, Uri};
use serde_json::json;

use crate::diagnostics::diagnostics;
use crate::{completion, convert, hierarchy, hover, navigation, rename, signature, symbols};

/// How long the editor has to be silent before the server turns to files other than the one being typed in.
const PAUSE: Duration = Duration::from_millis(300);

/// A refusal is shown to the user.
pub type Answer<T> = Result<T, String>;

pub struct Server<'s> {
    connection: &'s Connection,
    pub client: &'s ClientCapabilities,
    host: &'s dyn Host,
    pub workspace: Workspace<'s>,
    pub documents: BTreeMap<PathBuf, Document>,
    is_shut_down: bool,
}

pub struct Document {
    /// As the editor spells it.
    uri: Uri,
    version: i32,
    pub text: Text,
    /// Its diagnostics are to be sent even if they are the same as `published`.
    is_edited: bool,
    published: Vec<lsp_types::Diagnostic>,
}

impl<'s> Server<'s> {
    pub fn new(
        connection: &'s Connection,
        client: &'s ClientCapabilities,
        host: &'s dyn Host,
        workspace: Workspace<'s>,
    ) -> Self {
        Server { connection, client, host, workspace, documents: BTreeMap::new(), is_shut_down: false }
    }

    pub fn run(mut self) -> bool {
        self.watch_files();
        let inbox = self.inbox();
        let waiting = inbox.clone();
        let interruption: Interruption = Arc::new(move || !waiting.is_empty());
        self.workspace.refresh();
        let mut catch_up_at: Option<Instant> = None;
        loop {
            if inbox.is_empty() {
                self.publish(false);
            }
            let message = match catch_up_at {
                None => inbox.recv().ok(),
                Some(deadline) => match inbox.recv_deadline(deadline) {
                    Err(error) if error.is_timeout() => {
                        catch_up_at = self.catch_up(&interruption).then_some(deadline);
                        continue;
                    }
                    received => received.ok(),
                },
            };
            match message {
                Some(Message::Notification(notice)) if notice.method != notice::Exit::METHOD => self.take(notice),
                Some(Message::Request(request)) => self.answer(request),
                Some(Message::Response(_)) => {}
                Some(Message::Notification(_)) | None => break,
            }
            catch_up_at = Some(Instant::now() + PAUSE);
        }
        // The index is left to the end of the process: freeing it would only keep the editor waiting.
        std::mem::forget(self.workspace);
        self.is_shut_down
    }

    /// The connection hands over one message at a time, and cannot tell whether another is waiting.
    fn inbox(&self) -> Receiver<Message> {
        let (incoming, (sender, inbox)) = (self.connection.receiver.clone(), crossbeam_channel::unbounded());
        std::thread::spawn(move || incoming.iter().try_for_each(|message| sender.send(message).ok()));
        inbox
    }

    /// Takes one step, for the open documents first, and tells whether there may be another.
    fn catch_up(&mut self, interruption: &Interruption) -> bool {
        if self.workspace.advance(|path| self.documents.contains_key(path), interruption.clone()) {
            return true;
        }
        self.publish(true);
        self.workspace.advance(|_| true, interruption.clone())
    }

    fn send(&self, message: impl Into<Message>) {
        // If the editor has gone, the loop learns so from its end of the connection.
        let _ = self.connection.sender.send(message.into());
    }

    pub fn notify<N: Notification>(&self, params: N::Params) {
        self.send(lsp_server::Notification::new(N::METHOD.into(), params));
    }

    fn watch_files(&self) {
        let watching = self.client.workspace.as_ref().and_then(|it| it.did_change_watched_files?.dynamic_registration);
        if watching == Some(true) {
            let method = notice::DidChangeWatchedFiles::METHOD;
            let options = json!({"watchers": [{"globPattern": "**/*.{[fF]*,inc,INC,h,H}"}]});
            let params = json!({"registrations": [{"id": "files", "method": method, "registerOptions": options}]});
            self.send(lsp_server::Request::new(0.into(), request::RegisterCapability::METHOD.into(), params));
        }
    }

    fn answer(&mut self, request: lsp_server::Request) {
        let lsp_server::Request { id, method, params } = request;
        macro_rules! dispatch {
            ($($request:ident => $handler:expr,)*) => {
                match method.as_str() {
                    _ if self.is_shut_down => Err((ErrorCode::InvalidRequest, "the server has been shut down".into())),
                    $(request::$request::METHOD => self.handle::<request::$request>(params, $handler),)*
                    _ => Err((ErrorCode::MethodNotFound, format!("the server does not answer `{method}`"))),
                }
            };
        }
        let outcome = dispatch! {
            Shutdown => Server::shut_down,
            HoverRequest => hover::hover,
            GotoDefinition => navigation::definition,
            GotoDeclaration => navigation::declaration,
            GotoTypeDefinition => navigation::type_definition,
            GotoImplementation => navigation::implementation,
            References => navigation::references,
            DocumentHighlightRequest => navigation::highlights,
            PrepareRenameRequest => rename::prepare,
            Rename => rename::rename,
            Completion => completion::complete,
            SignatureHelpRequest => signature::help,
            DocumentSymbolRequest => symbols::in_document,
            WorkspaceSymbolRequest => symbols::in_workspace,
            CallHierarchyPrepare => hierarchy::prepare_calls,
            CallHierarchyIncomingCalls => hierarchy::incoming_calls,
            CallHierarchyOutgoingCalls => hierarchy::outgoing_calls,
            TypeHierarchyPrepare => hierarchy::prepare_types,
            TypeHierarchySupertypes => hierarchy::supertypes,
            TypeHierarchySubtypes => hierarchy::subtypes,
        };
        self.send(match outcome {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        });
    }

    fn handle<R: Request>(
        &mut self,
        params: serde_json::Value,
        handler: fn(&mut Self, R::Params) -> Answer<R::Result>,
    ) -> Result<serde_json::Value, (ErrorCode, String)> {
        let params = serde_json::from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))?;
        let answer = catch_unwind(AssertUnwindSafe(|| handler(self, params)));
        let answer = answer.map_err(|_| (ErrorCode::InternalError, "this is a fault of oxfort: see its log".into()))?;
        answer.map(|result| json!(result)).map_err(|refusal| (ErrorCode::RequestFailed, refusal))
    }

    fn shut_down(&mut self, (): ()) -> Answer<()> {
        self.is_shut_down = true;
        Ok(())
    }

    fn take(&mut self, notification: lsp_server::Notification) {
        let lsp_server::Notification { method, params } = notification;
        let outcome = match method.as_str() {
            notice::DidOpenTextDocument::METHOD => serde_json::from_value(params).map(|params| self.open(params)),
            notice::DidChangeTextDocument::METHOD => serde_json::from_value(params).map(|params| self.edit(params)),
            notice::DidCloseTextDocument::METHOD => serde_json::from_value(params).map(|params| self.close(params)),
            notice::DidChangeWatchedFiles::METHOD => serde_json::from_value(params).map(|params| self.reread(params)),
            _ => Ok(()),
        };
        if let Err(error) = outcome {
            eprintln!("oxfort: warning: cannot read `{method}`: {error}");
        }
    }

    fn open(&mut self, params: lsp_types::DidOpenTextDocumentParams) {
        let lsp_types::TextDocumentItem { uri, version, text, .. } = params.text_document;
        let path = convert::path(&uri);
        self.workspace.change(&path, Some(text.clone().into()));
        // A header that nothing includes would only be a program full of errors.
        if self.host.is_source(&path) || path.extension().is_none() {
            self.workspace.add(&path);
        }
        let text = Text::new(path.clone(), Arc::new(text.into()), None);
        self.documents.insert(path, Document { uri, version, text, is_edited: true, published: Vec::new() });
    }

    fn edit(&mut self, params: lsp_types::DidChangeTextDocumentParams) {
        let path = convert::path(&params.text_document.uri);
        let Some(document) = self.documents.get_mut(&path) else { return };
        for change in params.content_changes {
            let old = &document.text;
            let [start, end] =
                change.range.map_or([0, old.bytes.len()], |it| [it.start, it.end].map(|end| convert::offset(old, end)));
            let bytes = [&old.bytes[..start], change.text.as_bytes(), &old.bytes[end.max(start)..]].concat();
            document.text = Text::new(path.clone(), Arc::new(bytes), None);
        }
        (document.version, document.is_edited) = (params.text_document.version, true);
        self.workspace.change(&path, Some(document.text.bytes.to_vec()));
    }

    fn close(&mut self, params: lsp_types::DidCloseTextDocumentParams) {
        let path = convert::path(&params.text_document.uri);
        self.documents.remove(&path);
        self.workspace.change(&path, None);
        self.notify::<notice::PublishDiagnostics>(PublishDiagnosticsParams::new(
            params.text_document.uri,
            vec![],
            None,
        ));
    }

    fn reread(&mut self, params: lsp_types::DidChangeWatchedFilesParams) {
        let paths = params.changes.iter().map(|change| convert::path(&change.uri));
        for path in paths.filter(|path| !self.documents.contains_key(path)) {
            self.workspace.change(&path, None);
            if self.host.is_source(&path) {
                self.workspace.add(&path);
            }
        }
    }

    /// For every document after a pause, and until then for those that have just been edited.
    fn publish(&mut self, has_paused: bool) {
        let mut documents = std::mem::take(&mut self.documents);
        for (path, document) in documents.iter_mut().filter(|(_, document)| has_paused || document.is_edited) {
            if has_paused {
                self.workspace.refresh_file(path)
            } else {
                self.workspace.refresh_around(path, None)
            }
            let diagnostics = self.workspace.latest(path).map(diagnostics).unwrap_or_default();
            if std::mem::take(&mut document.is_edited) || diagnostics != document.published {
                document.published.clone_from(&diagnostics);
                let params = PublishDiagnosticsParams::new(document.uri.clone(), diagnostics, Some(document.version));
                self.notify::<notice::PublishDiagnostics>(params);
            }
        }
        self.documents = documents;
    }
}
