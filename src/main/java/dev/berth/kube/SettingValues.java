package dev.berth.kube;

import dev.berth.kube.leadership.LeadershipSettings.Mode;
import dev.berth.kube.records.RecordName;
import io.quarkus.runtime.configuration.DurationConverter;
import io.smallrye.config.ConfigValidationException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.microprofile.config.spi.Converter;

/** Reads the settings that not every text suits, and words what is wrong with one. */
public final class SettingValues {
  private static final Pattern UNCONVERTED =
      Pattern.compile(
          "property (\\S+) with the config value \"(.*)\" .* must be (.*)", Pattern.DOTALL);

  private SettingValues() {}

  /** A TCP port. */
  public static final class Port implements Converter<Integer> {
    @Override
    public Integer convert(String text) {
      int port = text.matches("\\d{1,5}") ? Integer.parseInt(text) : 0;
      if (port < 1 || port > 65_535) {
        throw mustBe("from 1 to 65535");
      }
      return port;
    }
  }

  /** The library's own takes any unknown word for false. */
  public static final class Flag implements Converter<Boolean> {
    @Override
    public Boolean convert(String text) {
      if (!text.matches("(?i)true|false")) {
        throw mustBe("true or false");
      }
      return Boolean.valueOf(text);
    }
  }

  /** A part of an object's name. */
  public static final class DnsLabel implements Converter<String> {
    @Override
    public String convert(String text) {
      if (!RecordName.isPart(text)) {
        throw mustBe("at most 63 lower-case letters, digits and inner hyphens");
      }
      return text;
    }
  }

  /** How a replica learns whether it leads. */
  public static final class LeadershipMode implements Converter<Mode> {
    @Override
    public Mode convert(String text) {
      return Arrays.stream(Mode.values())
          .filter(mode -> mode.name().equalsIgnoreCase(text))
          .findFirst()
          .orElseThrow(() -> mustBe("none, follow or elect"));
    }
  }

  /** A Lease states its duration in seconds. */
  public static final class LeaseDuration implements Converter<Duration> {
    @Override
    public Duration convert(String text) {
      try {
        Duration duration = DurationConverter.parseDuration(text);
        if (duration.toSeconds() >= 3
            && duration.toSeconds() <= 3_600
            && duration.toNanosPart() == 0) {
          return duration;
        }
      } catch (IllegalArgumentException unreadable) {
        // Reported below, like one that is out of range.
      }
      throw mustBe("whole seconds from 3s to 1h");
    }
  }

  /** The sentence for a setting that is not as it must be, under the name that operators use. */
  public static String complaint(String property, String wanted, String given) {
    return "%s must be %s, not \"%s\""
        .formatted(property.toUpperCase(Locale.ROOT).replaceAll("[.-]", "_"), wanted, given);
  }

  /** The first problem, as such a sentence. */
  public static String complaint(ConfigValidationException invalid) {
    String problem = invalid.getProblem(0).getMessage();
    Matcher parts = UNCONVERTED.matcher(problem);
    return parts.find() ? complaint(parts.group(1), parts.group(3), parts.group(2)) : problem;
  }

  private static IllegalArgumentException mustBe(String wanted) {
    return new IllegalArgumentException("must be " + wanted);
  }
}
