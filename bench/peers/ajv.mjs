// Ajv, set up to do the job that toolform does: draft 2020-12, with formats asserted.
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";

export const ajv = addFormats(new Ajv({ allowUnionTypes: true }));
