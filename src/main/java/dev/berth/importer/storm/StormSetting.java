package dev.berth.importer.storm;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.importer.InvalidImport;
import dev.berth.kube.manifest.Manifest;
import java.math.BigDecimal;
import java.util.SortedMap;
import java.util.TreeMap;

/** A value in one of Storm's files, and where it stands. */
record StormSetting(Manifest document, String pointer) {
  private static final BigDecimal MOST = BigDecimal.valueOf(Integer.MAX_VALUE);

  JsonNode value() {
    return document.object().at(pointer);
  }

  String name() {
    return Manifest.fieldName(pointer);
  }

  SortedMap<String, StormSetting> entries(String expected) {
    if (!value().isObject() && !value().isNull()) {
      throw invalid(expected);
    }
    SortedMap<String, StormSetting> entries = new TreeMap<>();
    value()
        .fieldNames()
        .forEachRemaining(
            key -> entries.put(key, new StormSetting(document, Manifest.child(pointer, key))));
    return entries;
  }

  JsonNode list() {
    if (!value().isArray()) {
      throw invalid("a list");
    }
    return value();
  }

  /** Quotes around it do no harm. */
  BigDecimal number() {
    String text = value().isNumber() ? value().decimalValue().toPlainString() : value().asText();
    if (!text.strip().matches("[0-9]{1,10}(\\.[0-9]{0,30})?")
        || new BigDecimal(text.strip()).compareTo(MOST) > 0) {
      throw invalid("a number from 0 to " + MOST + ", with no unit");
    }
    return new BigDecimal(text.strip());
  }

  InvalidImport invalid(String expected) {
    String found = value().isContainerNode() ? "" : " is " + value();
    return new InvalidImport(document, pointer, name() + found + ": expected " + expected);
  }
}
