package dev.berth.cli;

import dev.berth.cli.text.Text;
import dev.berth.kube.SettingValues;
import io.quarkus.runtime.ApplicationLifecycleManager;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import io.smallrye.config.ConfigValidationException;
import jakarta.enterprise.inject.CreationException;
import java.util.ArrayList;
import java.util.List;

/** Starts Quarkus for the commands that serve. A failure to start is one line. */
final class Boot {
  private Boot() {}

  /** Ends the process when the application ends. */
  static void run(Class<? extends QuarkusApplication> application) {
    Quarkus.run(
        application,
        (code, failure) -> {
          if (failure != null) {
            System.err.println("berth: " + Text.printableLines(causeOf(failure)));
            if (System.getenv("BERTH_DEBUG") != null) {
              failure.printStackTrace(System.err);
            }
          }
          exit(code);
        });
  }

  /** Through Quarkus, so that a test can take the code in place of the process. */
  static void exit(int code) {
    ApplicationLifecycleManager.getDefaultExitCodeHandler().accept(code, null);
  }

  static String causeOf(Throwable failure) {
    List<String> messages = new ArrayList<>();
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof ConfigValidationException invalid) {
        return SettingValues.complaint(invalid);
      }
      String message = cause.getMessage();
      boolean wraps =
          cause.getCause() != null
              && (cause.getClass() == RuntimeException.class || cause instanceof CreationException);
      if (message != null
          && !wraps
          && messages.stream().noneMatch(said -> said.contains(message))) {
        messages.add(message);
      }
    }
    return messages.isEmpty() ? failure.toString() : String.join(": ", messages);
  }
}
