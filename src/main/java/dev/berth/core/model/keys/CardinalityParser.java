package dev.berth.core.model.keys;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads a rule such as {@code rack <= 4 and (node[role=ps] = 0 or zone >= 2)}. */
final class CardinalityParser {
  private static final int LONGEST = 1_024;
  private static final int DEEPEST = 8;
  private static final int MOST_TERMS = 16;
  private static final int LONGEST_QUOTE = 20;

  private static final Pattern KEY =
      Pattern.compile("([-a-z0-9.]{1,253}/)?[A-Za-z0-9][-\\w.]{0,62}");
  private static final Pattern VALUE = Pattern.compile("[-\\w.]{1,63}");
  private static final Pattern COMPARISON = Pattern.compile("<=|>=|==?|<|>");
  private static final Pattern NUMBER = Pattern.compile("[0-9]{1,6}(?![\\w.])");
  private static final Pattern AND = Pattern.compile("(?i)and\\b");
  private static final Pattern OR = Pattern.compile("(?i)or\\b");

  private String rest;
  private int terms;

  CardinalityParser(String text) {
    rest = text.strip();
  }

  Cardinality parse() {
    if (rest.length() > LONGEST) {
      throw new IllegalArgumentException("it is longer than " + LONGEST + " characters");
    }
    Cardinality rule = any(0);
    if (!rest.isEmpty()) {
      throw expected("\"and\" or \"or\"");
    }
    return rule;
  }

  private Cardinality any(int depth) {
    Cardinality rule = all(depth);
    while (take(OR) != null) {
      rule = new Cardinality.Any(rule, all(depth));
    }
    return rule;
  }

  private Cardinality all(int depth) {
    Cardinality rule = part(depth);
    while (take(AND) != null) {
      rule = new Cardinality.All(rule, part(depth));
    }
    return rule;
  }

  private Cardinality part(int depth) {
    if (!take('(')) {
      return term();
    }
    if (depth == DEEPEST) {
      throw new IllegalArgumentException("it nests deeper than " + DEEPEST);
    }
    Cardinality rule = any(depth + 1);
    require(')');
    return rule;
  }

  private Cardinality term() {
    if (++terms > MOST_TERMS) {
      throw new IllegalArgumentException("it has more than " + MOST_TERMS + " terms");
    }
    String level = require(KEY, "a level or a node label key");
    Map<String, String> labels = take('[') ? labels() : Map.of();
    String comparison = require(COMPARISON, "<=, <, =, > or >=");
    int number = Integer.parseInt(require(NUMBER, "a whole number of up to 6 digits"));
    String selector =
        labels.entrySet().stream().map(Object::toString).collect(Collectors.joining(",", "[", "]"));
    String text = level + (labels.isEmpty() ? "" : selector) + " " + comparison + " " + number;
    Cardinality.Count count = new Cardinality.Count(level, labels);
    return switch (comparison) {
      case "<=" -> new Cardinality.Term(count, 0, number, text);
      case "<" -> new Cardinality.Term(count, 0, number - 1, text);
      case ">=" -> new Cardinality.Term(count, number, Integer.MAX_VALUE, text);
      case ">" -> new Cardinality.Term(count, number + 1, Integer.MAX_VALUE, text);
      default -> new Cardinality.Term(count, number, number, text);
    };
  }

  private Map<String, String> labels() {
    Map<String, String> labels = new TreeMap<>();
    do {
      String key = require(KEY, "a pod label key");
      require('=');
      if (labels.put(key, require(VALUE, "a label value")) != null) {
        throw new IllegalArgumentException("a term names the label " + key + " twice");
      }
    } while (take(','));
    require(']');
    return Collections.unmodifiableMap(labels);
  }

  private boolean take(char sign) {
    boolean found = !rest.isEmpty() && rest.charAt(0) == sign;
    rest = found ? rest.substring(1).stripLeading() : rest;
    return found;
  }

  private @Nullable String take(Pattern token) {
    Matcher matcher = token.matcher(rest);
    if (!matcher.lookingAt()) {
      return null;
    }
    rest = rest.substring(matcher.end()).stripLeading();
    return matcher.group();
  }

  private void require(char sign) {
    if (!take(sign)) {
      throw expected("\"" + sign + "\"");
    }
  }

  private String require(Pattern token, String what) {
    String found = take(token);
    if (found == null) {
      throw expected(what);
    }
    return found;
  }

  private IllegalArgumentException expected(String what) {
    String next = rest.substring(0, Math.min(rest.length(), LONGEST_QUOTE));
    return new IllegalArgumentException(
        "expected "
            + what
            + (next.isEmpty() ? " at its end" : " at \"" + next.replaceAll("\\p{Cc}", " ") + "\""));
  }
}
