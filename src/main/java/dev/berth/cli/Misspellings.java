package dev.berth.cli;

import dev.berth.core.model.keys.Spelling;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/** Words an unknown command or option, with the nearest real one. picocli goes by two letters. */
final class Misspellings {
  private Misspellings() {}

  /** An unknown word goes ahead of what is missing, which is often the word that was meant. */
  static String explain(ParameterException wrong) {
    for (CommandLine command = wrong.getCommandLine();
        command != null;
        command = command.getParent()) {
      Iterator<String> words = command.getUnmatchedArguments().iterator();
      while (words.hasNext()) {
        String word = words.next();
        if (word.matches("--?\\p{Alpha}.*")) {
          String name = word.replaceFirst("=.*", "");
          OptionSpec real = optionsOf(command).get(name);
          if (real == null) {
            return noSuchOption(name, command);
          }
          if (real.arity().min() > 0 && word.equals(name) && words.hasNext()) {
            words.next();
          }
        } else if (!command.getSubcommands().isEmpty()) {
          return noSuchCommand(word, command);
        }
      }
    }
    return String.valueOf(wrong.getMessage());
  }

  static String noSuchCommand(String word, CommandLine parent) {
    List<String> commands =
        parent.getSubcommands().values().stream()
            .filter(command -> !command.getCommandSpec().usageMessage().hidden())
            .map(CommandLine::getCommandName)
            .toList();
    return "Unknown command: '%s'.%s".formatted(word, didYouMean(word, commands));
  }

  private static String noSuchOption(String word, CommandLine command) {
    List<String> spelledOut =
        optionsOf(command).keySet().stream().filter(name -> name.startsWith("--")).toList();
    return "Unknown option: '%s'.%s".formatted(word, didYouMean(word, spelledOut));
  }

  /** With those of its commands, since an option may stand before its command. */
  private static Map<String, OptionSpec> optionsOf(CommandLine command) {
    Map<String, OptionSpec> options = new HashMap<>(command.getCommandSpec().optionsMap());
    command
        .getSubcommands()
        .values()
        .forEach(each -> options.putAll(each.getCommandSpec().optionsMap()));
    return options;
  }

  private static String didYouMean(String word, List<String> names) {
    return Spelling.suggestion(word, names).map(" Did you mean '%s'?"::formatted).orElse("");
  }
}
