package dev.berth.core.decision;

/**
 * What a waiting pod's Event says.
 *
 * @param brief whether the nodes were left out, to save the planner's time
 */
public record WaitNotice(Reason reason, String cause, Advice advice, boolean brief) {
  /** With a remedy that is not checked. */
  public WaitNotice(Reason reason, String cause, String hint, boolean brief) {
    this(reason, cause, Advice.unchecked(hint), brief);
  }

  public WaitNotice with(Advice other) {
    return new WaitNotice(reason, cause, other, brief);
  }

  public String message() {
    return advice.after(cause);
  }
}
