/** The one owner of each unit's state, its holds and its victims. */
@NullMarked
package dev.berth.core.book;

import org.jspecify.annotations.NullMarked;
