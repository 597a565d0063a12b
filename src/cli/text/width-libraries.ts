// Their Unicode patterns take longer to load than most commands take to run, so the build defers this file.
export { default as truncate } from 'cli-truncate';
export { default as stringWidth } from 'string-width';
export { default as wrapAnsi } from 'wrap-ansi';
