package dev.berth.core.decision;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What to do about a pod. It names nothing of another namespace.
 *
 * @param text empty if nothing needs doing
 * @param commands for a shell, in order
 * @param otherCommands those of the second option, for which an Event has no room
 * @param checked whether it was played through on a copy of the planner
 */
public record Advice(
    String text, List<String> commands, List<String> otherCommands, boolean checked) {
  private static final String CHECKED = "What would change it: ";
  private static final String UNCHECKED = "What may help (not checked): ";
  private static final String MORE = " More on the cause: ";
  private static final String CLAUSE = "; ";
  private static final Pattern FIRST_CLAUSE = Pattern.compile("[^\";]*(?=; )");
  private static final String RUN = " Run: ";
  private static final String THEN = " && ";

  public Advice(String text, List<String> commands, boolean checked) {
    this(text, commands, List.of(), checked);
  }

  public static Advice unchecked(String text) {
    return new Advice(text, List.of(), false);
  }

  /** The advice that {@link #after} put in a message, if any. */
  public static Advice in(String message) {
    int start = startIn(message);
    if (start == message.length()) {
      return unchecked("");
    }
    boolean checked = message.startsWith(CHECKED, start);
    String[] parts =
        message.substring(start + (checked ? CHECKED : UNCHECKED).length()).split(RUN, 2);
    return new Advice(
        parts[0].split(MORE, 2)[0],
        parts.length == 1 ? List.of() : List.of(parts[1].split(THEN, -1)),
        checked);
  }

  /** The message without its advice. */
  public static String without(String message) {
    int start = startIn(message);
    String cause = message.substring(0, start).strip();
    String[] parts = message.substring(start).split(RUN, 2)[0].split(MORE, 2);
    return parts.length == 1 ? cause : cause.replaceFirst("\\.$", CLAUSE) + parts[1];
  }

  private static int startIn(String message) {
    int start = Math.max(message.lastIndexOf(CHECKED), message.lastIndexOf(UNCHECKED));
    return start < 0 ? message.length() : start;
  }

  /** With its heading. */
  public String line() {
    return (checked ? CHECKED : UNCHECKED) + text;
  }

  /**
   * One message for an Event: the start of the cause, the advice, the rest of the cause, and the
   * commands. Where that is too long, the cause is cut, and then the commands go.
   */
  public String after(String cause) {
    if (text.isEmpty()) {
      return cause;
    }
    int room = Text.LONGEST - ". ".length() - MORE.length();
    String advice = Text.clip(line(), room - Text.ONE_LINE);
    String run = commands.isEmpty() ? "" : RUN + String.join(THEN, commands);
    if (advice.length() + run.length() > room - Text.ONE_LINE) {
      run = "";
    }
    String kept = Text.clip(cause, room - advice.length() - run.length());
    Matcher first = FIRST_CLAUSE.matcher(kept);
    int end = first.lookingAt() ? first.end() : -1;
    // A pod's own text must not be read back as advice, so a cause with such words stays ahead.
    if (end < 0
        || kept.length() <= Text.ONE_LINE
        || startIn(kept) < kept.length()
        || kept.contains(RUN.strip())) {
      return kept + ". " + advice + run;
    }
    return kept.substring(0, end)
        + ". "
        + advice
        + MORE
        + kept.substring(end + CLAUSE.length())
        + "."
        + run;
  }
}
