//! Errors, losses and panics, as statuses.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Once, OnceLock};

#[repr(u8)]
#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Ok,
    OutOfMemory,
    Lost,
    Failed,
}

#[derive(Clone)]
pub struct Failure(pub Status, pub String);

pub type Outcome<T> = Result<T, Failure>;

impl Failure {
    pub fn other(cause: impl ToString) -> Self {
        Self(Status::Failed, cause.to_string())
    }
}

impl From<wgpu::Error> for Failure {
    fn from(error: wgpu::Error) -> Self {
        match error {
            wgpu::Error::OutOfMemory { .. } => Self(Status::OutOfMemory, error.to_string()),
            _ => Self::other(error),
        }
    }
}

impl From<wgpu::RequestDeviceError> for Failure {
    /// This error is opaque, so only its text tells the cause.
    fn from(error: wgpu::RequestDeviceError) -> Self {
        let text = error.to_string();
        let is_full = text.contains("Not enough memory");
        Self(if is_full { Status::OutOfMemory } else { Status::Failed }, text)
    }
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

pub fn last_message() -> *const c_char {
    MESSAGE.try_with(|text| text.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

pub fn report(outcome: Outcome<()>) -> Status {
    let Err(Failure(status, message)) = outcome else {
        return Status::Ok;
    };
    // A thread that is ending has no message left to set.
    let _ = MESSAGE.try_with(|text| text.replace(CString::new(message).unwrap_or_default()));
    status
}

/// Turns a panic into a failure.
pub fn catch<T>(call: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    // The hook belongs to this library's own copy of the standard library.
    static SILENCE: Once = Once::new();
    SILENCE.call_once(|| std::panic::set_hook(Box::new(|_| ())));
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied());
        Err(Failure::other(text.unwrap_or("a panic")))
    })
}

/// What has ended a GPU's service, if anything has. Its results cannot be trusted after that.
#[derive(Default)]
pub struct Health {
    loss: OnceLock<Failure>,
    failure: OnceLock<Failure>,
}

impl Health {
    pub fn watch(device: &wgpu::Device) -> Arc<Self> {
        let health = Arc::new(Self::default());
        let (for_loss, for_errors) = (health.clone(), health.clone());
        device.set_device_lost_callback(move |_, cause| {
            for_loss.loss.get_or_init(|| Failure(Status::Lost, cause));
        });
        device.on_uncaptured_error(Arc::new(move |error| for_errors.record(error.into())));
        health
    }

    pub fn record(&self, failure: Failure) {
        self.failure.get_or_init(|| failure);
    }

    /// wgpu gives up a device that runs out of memory amid its work. The cause then says more than
    /// the loss does, whereas any other error follows from the loss.
    fn check(&self) -> Outcome<()> {
        let failure = self.failure.get();
        let exhaustion = failure.filter(|failure| failure.0 == Status::OutOfMemory);
        let first = exhaustion.or(self.loss.get()).or(failure);
        first.cloned().map_or(Ok(()), Err)
    }

    /// Only a buffer that does not fit is an error that the GPU outlives.
    pub fn guard<T>(&self, call: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        self.check()?;
        let outcome = catch(call);
        if let Err(failure @ Failure(Status::Failed, _)) = &outcome {
            self.record(failure.clone());
        }
        self.check().and(outcome)
    }

    /// After a panic, dropping an object could meet a poisoned lock, so it is left.
    pub fn release<T>(&self, object: T) {
        let mut object = Some(object);
        let _ = self.guard(|| Ok(object.take().map(drop)));
        std::mem::forget(object);
    }
}
