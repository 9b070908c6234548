package dev.berth.importer.yarn;

import dev.berth.importer.InvalidImport;
import dev.berth.kube.manifest.ManifestReader;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParserFactory;
import org.jspecify.annotations.Nullable;
import org.xml.sax.Attributes;
import org.xml.sax.InputSource;
import org.xml.sax.Locator;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.DefaultHandler;

/** Reads the {@code configuration/property} elements of a file, and opens no other. */
final class HadoopXml extends DefaultHandler {
  private static final String NO_DOCTYPE = "http://apache.org/xml/features/disallow-doctype-decl";
  private static final int PROPERTY_DEPTH = 2;
  private static final int FIELD_DEPTH = 3;

  private final String file;
  private final List<Setting> settings = new ArrayList<>();
  private final List<String> problems = new ArrayList<>();
  private final StringBuilder name = new StringBuilder();
  private final StringBuilder value = new StringBuilder();
  private @Nullable Locator locator;
  private @Nullable StringBuilder field;
  private @Nullable String markup;
  private boolean inProperty;
  private int propertyLine;
  private int depth;

  private HadoopXml(String file) {
    this.file = file;
  }

  /** In the file's order, duplicates included. */
  static List<Setting> read(Path path) {
    HadoopXml reader = new HadoopXml(path.toString());
    String text = ManifestReader.readText(path);
    try {
      SAXParserFactory parsers = SAXParserFactory.newDefaultInstance();
      parsers.setFeature(NO_DOCTYPE, true);
      parsers
          .newSAXParser()
          .parse(new InputSource(new StringReader(declarationFirst(text))), reader);
    } catch (SAXParseException malformed) {
      String cause = String.valueOf(malformed.getMessage());
      throw new InvalidImport(
          "%s:%d: %s"
              .formatted(
                  path,
                  Math.max(1, malformed.getLineNumber()),
                  cause.contains(NO_DOCTYPE)
                      ? "a DOCTYPE is not read, since its entities may name other files: remove it"
                      : "this is not well-formed XML: " + cause));
    } catch (SAXException | ParserConfigurationException | IOException failure) {
      throw new InvalidImport(path + ": cannot be read: " + failure.getMessage());
    }
    InvalidImport.throwIfAny(reader.problems);
    return reader.settings;
  }

  /**
   * Blank space before the declaration is moved behind it, so that the lines keep their numbers.
   */
  private static String declarationFirst(String text) {
    return text.replaceFirst("\\A(\\s++)(<\\?xml[^>]*+>)", "$2$1");
  }

  @Override
  public void setDocumentLocator(Locator locator) {
    this.locator = locator;
  }

  @Override
  public void startElement(String uri, String local, String element, Attributes attributes) {
    depth++;
    if (depth == 1 && !element.equals("configuration")) {
      throw new InvalidImport(
          "%s:%d: expected <configuration>, not <%s>%s"
              .formatted(
                  file,
                  line(),
                  element,
                  element.equals("allocations") ? ". The FairScheduler is not imported" : ""));
    }
    if (depth == PROPERTY_DEPTH) {
      startProperty(element, attributes);
    } else if (depth == FIELD_DEPTH && inProperty) {
      field = element.equals("name") ? name : element.equals("value") ? value : null;
      if (field != null) {
        field.setLength(0);
      }
    } else if (field != null) {
      markup = element;
    }
  }

  private void startProperty(String element, Attributes attributes) {
    inProperty = element.equals("property");
    propertyLine = line();
    markup = null;
    name.setLength(0);
    value.setLength(0);
    if (!inProperty) {
      // Passing over an include might lose the ACL that closes the root.
      problems.add(
          "%s:%d: <%s> is not read: put its properties directly under <configuration>"
              .formatted(file, line(), element));
    } else if (attributes.getValue("name") != null && attributes.getValue("value") != null) {
      name.append(attributes.getValue("name"));
      value.append(attributes.getValue("value"));
    }
  }

  @Override
  public void characters(char[] text, int start, int length) {
    if (field != null) {
      field.append(text, start, length);
    }
  }

  @Override
  public void endElement(String uri, String local, String element) {
    if (depth == FIELD_DEPTH) {
      field = null;
    } else if (depth == PROPERTY_DEPTH && inProperty) {
      endProperty(name.toString().strip());
    }
    depth--;
  }

  private void endProperty(String key) {
    if (key.isEmpty()) {
      problems.add("%s:%d: the property has no <name>".formatted(file, propertyLine));
    } else if (markup != null) {
      problems.add(
          "%s:%d: %s holds the element <%s> in place of a value. If this is a template, render it first"
              .formatted(file, propertyLine, key, markup));
    } else {
      settings.add(new Setting(file, propertyLine, key, value.toString()));
    }
  }

  private int line() {
    return locator == null ? 1 : locator.getLineNumber();
  }
}
