//! Runs jobs on every core that may be used: as many as `-fjobs=` says, or make's jobserver grants, or there are.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::JoinHandle;

use jobserver::{Acquired, Client, FromEnvErrorKind, HelperThread};

use crate::Result;

/// Only the pages that are used are ever mapped, and a generated expression can be very deep.
pub const STACK_SIZE: usize = 1 << 30;
/// Workers run only LLVM. A stack counts in full against `ulimit -v`, and there may be many.
const WORKER_STACK_SIZE: usize = 64 << 20;

/// More waiting jobs than this would only hold memory, so the thread that makes them stops to run one.
const MOST_WAITING: usize = 64;

pub fn spawn(stack_size: usize, work: impl FnOnce() + Send + 'static) -> std::io::Result<JoinHandle<()>> {
    std::thread::Builder::new().stack_size(stack_size).spawn(work)
}

type Job = Box<dyn FnOnce() + Send>;

#[derive(Default)]
struct State {
    waiting: VecDeque<Job>,
    workers: Vec<JoinHandle<()>>,
}

#[derive(Clone, Default)]
struct Queue(Arc<Mutex<State>>);

impl Queue {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("no job runs under the lock")
    }

    /// Runs jobs until no more than `left` wait.
    fn work(&self, left: usize) {
        let next = || {
            let waiting = &mut self.lock().waiting;
            if waiting.len() > left { waiting.pop_front() } else { None }
        };
        std::iter::from_fn(next).for_each(|job| job());
    }

    /// A worker holds its token for as long as there is work. Without one, the other threads do that work.
    fn start_worker(&self, token: Acquired) {
        let (queue, mut state) = (self.clone(), self.lock());
        if !state.waiting.is_empty() {
            state.workers.extend(spawn(WORKER_STACK_SIZE, move || {
                queue.work(0);
                drop(token);
            }));
        }
    }
}

#[derive(Default)]
pub struct Pool {
    queue: Queue,
    /// Waits for tokens. There is none until there is work for a second thread.
    recruiter: Option<HelperThread>,
}

impl Pool {
    /// The result arrives by the end of [`Pool::finish`], unless the job panics.
    pub fn add<T: Send + 'static>(&mut self, job: impl FnOnce() -> T + Send + 'static) -> Receiver<T> {
        self.queue.work(MOST_WAITING);
        let (sender, receiver) = channel();
        self.queue.lock().waiting.push_back(Box::new(move || _ = sender.send(job())));
        receiver
    }

    /// Asks for `count` more threads, each of which starts once it has a token.
    pub fn recruit(&mut self, count: usize, most_threads: Option<usize>) -> Result<()> {
        if count > 0 && self.recruiter.is_none() {
            let queue = self.queue.clone();
            let start = move |token: std::io::Result<_>| token.into_iter().for_each(|it| queue.start_worker(it));
            let recruiter = tokens(most_threads).and_then(|client| client.into_helper_thread(start));
            self.recruiter = Some(recruiter.map_err(|error| format!("cannot start a thread: {error}"))?);
        }
        self.recruiter.iter().for_each(|recruiter| (0..count).for_each(|_| recruiter.request_token()));
        Ok(())
    }

    /// Helps with the jobs that wait, and returns when all are done and every token is given back.
    pub fn finish(self) {
        self.queue.work(0);
        drop(self.recruiter);
        let workers = std::mem::take(&mut self.queue.lock().workers);
        workers.into_iter().for_each(|worker| _ = worker.join());
    }
}

/// One for each thread but the first.
fn tokens(most_threads: Option<usize>) -> std::io::Result<Client> {
    if let Some(count) = most_threads {
        return Client::new(count - 1);
    }
    // SAFETY: the descriptors that make names are checked to be pipes, and this process has no pipe of its own open.
    match unsafe { Client::from_env_ext(true) }.client {
        Ok(client) => Ok(client),
        Err(error) if matches!(error.kind(), FromEnvErrorKind::NoEnvVar | FromEnvErrorKind::NoJobserver) => {
            Client::new(std::thread::available_parallelism()?.get() - 1)
        }
        // Make is running other jobs, and has not passed its tokens to this one.
        Err(_) => Client::new(0),
    }
}
