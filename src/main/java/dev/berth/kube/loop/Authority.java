package dev.berth.kube.loop;

import java.util.function.BooleanSupplier;

/** Whether this process may answer for managed pods and write to the cluster. */
@FunctionalInterface
public interface Authority {
  /** For a Berth that runs alone. */
  Authority SOLE = () -> true;

  /** For a standby. */
  Authority NONE = () -> false;

  /** Asked on any thread, just before each verb and each write. It must not block. */
  boolean mayAct();

  /** Like {@link #mayAct}, but it may ask the API server. For a write that cannot be undone. */
  default boolean confirm() {
    return mayAct();
  }

  /** This authority, for as long as the condition does not hold. */
  default Authority unless(BooleanSupplier withdrawn) {
    Authority whole = this;
    return new Authority() {
      @Override
      public boolean mayAct() {
        return !withdrawn.getAsBoolean() && whole.mayAct();
      }

      @Override
      public boolean confirm() {
        return whole.confirm() && !withdrawn.getAsBoolean();
      }
    };
  }
}
