package dev.berth.kube.watch;

import java.net.HttpURLConnection;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Whether the API server gives Berth a kind that it may lack or forbid. One thread uses it. */
final class Serving {
  /**
   * An API server that is starting forbids everything for a moment, so a kind that has been listed
   * is given up only after this many refusals in a row, which take some 15 seconds.
   */
  private static final int PATIENCE = 8;

  private final BooleanSupplier exists;
  private final Consumer<Boolean> onChange;
  private @Nullable Boolean served;
  private int refusals;

  /** {@code exists} asks the API server's discovery, which every account may read. */
  Serving(BooleanSupplier exists, Consumer<Boolean> onChange) {
    this.exists = exists;
    this.onChange = onChange;
  }

  /** Notes a failed attempt, and says whether the kind now seems not to be served. */
  boolean isRefusedFor(int status) {
    boolean refusal =
        status == HttpURLConnection.HTTP_NOT_FOUND || status == HttpURLConnection.HTTP_FORBIDDEN;
    refusals = refusal ? Math.min(PATIENCE, refusals + 1) : 0;
    return refusal && (refusals == PATIENCE || !Boolean.TRUE.equals(served));
  }

  /** RBAC is checked first, so a kind that does not exist can be forbidden too. */
  boolean isAbsent(int status) {
    try {
      return status == HttpURLConnection.HTTP_NOT_FOUND || !exists.getAsBoolean();
    } catch (RuntimeException unanswered) {
      return false;
    }
  }

  void set(boolean now) {
    refusals = 0;
    if (!Boolean.valueOf(now).equals(served)) {
      served = now;
      onChange.accept(now);
    }
  }
}
