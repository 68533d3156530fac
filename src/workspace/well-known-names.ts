// Names that several folders of the source must agree on.

/** How the first comment begins in a command or an agent that was written for a host. */
export const STUB_MARK = '# Written by Skillfold for ';

/** In a skill's folder: that this is a copy made for a host. In the folder above: which copies were asked for. */
export const EXPORT_MARKER = '.skillfold-export.json';

/** Beside the copies, while one is being replaced. */
export const EXPORT_WORK_FOLDER = '.skillfold-work';

/** Where the AIOS agent framework installs itself. It was renamed, and both spellings are in use. */
export const AIOS_FOLDERS = ['.aiox-core', '.aios-core'] as const;

/** Where the BMAD workflow framework installs itself, in newer and older versions. */
export const BMAD_FOLDERS = ['_bmad', '.bmad'] as const;
