package dev.berth.web.api;

import dev.berth.core.starts.Expectation;
import dev.berth.web.wire.Counterpart;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An expected start as the three fields that each answer has for it. */
public record WireStart(
    @Nullable String time, @Nullable String note, @Nullable Counterpart waitsFor) {
  public static WireStart of(@Nullable Expectation expectation, Redaction redaction) {
    if (expectation == null) {
      return new WireStart(null, null, null);
    }
    return new WireStart(
        Objects.toString(expectation.start(), null),
        expectation.sentence(party -> String.valueOf(redaction.counterpart(party))),
        redaction.counterpart(expectation.waitsFor()));
  }
}
