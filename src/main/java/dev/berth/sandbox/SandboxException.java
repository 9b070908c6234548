package dev.berth.sandbox;

/** Something in the sandbox failed. The message is fit to show to a user. */
public final class SandboxException extends RuntimeException {
  public SandboxException(String message) {
    super(message);
  }

  public SandboxException(String doing, Exception cause) {
    super(doing + ": " + cause, cause);
  }

  /** Also restores the thread's interrupt flag. */
  public static SandboxException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new SandboxException("the sandbox was interrupted", cause);
  }
}
