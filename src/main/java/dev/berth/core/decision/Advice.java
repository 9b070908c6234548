package dev.berth.core.decision;

import java.util.List;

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
        parts[0], parts.length == 1 ? List.of() : List.of(parts[1].split(THEN, -1)), checked);
  }

  /** The message up to its advice. */
  public static String without(String message) {
    return message.substring(0, startIn(message)).strip();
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
   * One message for an Event. Where that is too long, the cause is cut, and then the commands go.
   */
  public String after(String cause) {
    if (text.isEmpty()) {
      return cause;
    }
    int most = Text.LONGEST - Text.ONE_LINE - ". ".length();
    String whole = commands.isEmpty() ? line() : line() + RUN + String.join(THEN, commands);
    String advice = whole.length() <= most ? whole : Text.clip(line(), most);
    return Text.clip(cause, Text.LONGEST - advice.length() - ". ".length()) + ". " + advice;
  }
}
