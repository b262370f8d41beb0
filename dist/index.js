#!/usr/bin/env node
import { createRequire as createBundleRequire } from 'node:module';
const require = createBundleRequire(import.meta.url);
import { createRequire as __WEBPACK_EXTERNAL_createRequire } from "module";
/******/ var __webpack_modules__ = ({

/***/ 2613:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("assert");

/***/ }),

/***/ 6982:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("crypto");

/***/ }),

/***/ 2250:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("dns");

/***/ }),

/***/ 4434:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("events");

/***/ }),

/***/ 9896:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("fs");

/***/ }),

/***/ 8611:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("http");

/***/ }),

/***/ 5692:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("https");

/***/ }),

/***/ 9278:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("net");

/***/ }),

/***/ 6698:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("node:async_hooks");

/***/ }),

/***/ 4573:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("node:buffer");

/***/ }),

/***/ 1421:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("node:child_process");

/***/ }),

/***/ 7598:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("node:crypto");

/***/ }),

/***/ 8474:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("node:events");

/***/ }),

/***/ 3024:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("node:fs");

/***/ }),

/***/ 1455:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("node:fs/promises");

/***/ }),

/***/ 7067:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("node:http");

/***/ }),

/***/ 4708:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("node:https");

/***/ }),

/***/ 7030:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("node:net");

/***/ }),

/***/ 8161:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("node:os");

/***/ }),

/***/ 6760:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("node:path");

/***/ }),

/***/ 1708:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("node:process");

/***/ }),

/***/ 1792:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("node:querystring");

/***/ }),

/***/ 481:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("node:readline");

/***/ }),

/***/ 7075:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("node:stream");

/***/ }),

/***/ 8500:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("node:timers/promises");

/***/ }),

/***/ 1692:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("node:tls");

/***/ }),

/***/ 7975:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("node:util");

/***/ }),

/***/ 8522:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("node:zlib");

/***/ }),

/***/ 857:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("os");

/***/ }),

/***/ 4756:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("tls");

/***/ }),

/***/ 7016:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("url");

/***/ }),

/***/ 9154:
/***/ ((module) => {

module.exports = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("vm");

/***/ }),

/***/ 1169:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __nccwpck_require__) => {

/* harmony export */ __nccwpck_require__.d(__webpack_exports__, {
/* harmony export */   a: () => (/* binding */ m),
/* harmony export */   b: () => (/* binding */ n),
/* harmony export */   c: () => (/* binding */ o),
/* harmony export */   d: () => (/* binding */ p),
/* harmony export */   e: () => (/* binding */ q)
/* harmony export */ });
var g=Object.create;var e=Object.defineProperty;var h=Object.getOwnPropertyDescriptor;var i=Object.getOwnPropertyNames;var j=Object.getPrototypeOf,k=Object.prototype.hasOwnProperty;var m=(a,b)=>e(a,"name",{value:b,configurable:!0}),n=(a=>typeof require<"u"?require:typeof Proxy<"u"?new Proxy(a,{get:(b,c)=>(typeof require<"u"?require:b)[c]}):a)(function(a){if(typeof require<"u")return require.apply(this,arguments);throw Error('Dynamic require of "'+a+'" is not supported')}),o=a=>b=>{var c=a[b];if(c)return c();throw new Error("Module not found in bundle: "+b)};var p=(a,b)=>()=>{try{return b||a((b={exports:{}}).exports,b),b.exports}catch(c){throw b=0,c}};var l=(a,b,c,f)=>{if(b&&typeof b=="object"||typeof b=="function")for(let d of i(b))!k.call(a,d)&&d!==c&&e(a,d,{get:()=>b[d],enumerable:!(f=h(b,d))||f.enumerable});return a};var q=(a,b,c)=>(c=a!=null?g(j(a)):{},l(b||!a||!a.__esModule?e(c,"default",{value:a,enumerable:!0}):c,a));


/***/ }),

/***/ 8184:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __nccwpck_require__) => {

/* harmony export */ __nccwpck_require__.d(__webpack_exports__, {
/* harmony export */   a: () => (/* binding */ t),
/* harmony export */   b: () => (/* binding */ a),
/* harmony export */   c: () => (/* binding */ c),
/* harmony export */   d: () => (/* binding */ g),
/* harmony export */   e: () => (/* binding */ d)
/* harmony export */ });
/* harmony import */ var _chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_0__ = __nccwpck_require__(1169);
var t=class extends Error{constructor(e,o,i){super(e,i);this.fix=o}fix;static{(0,_chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_0__.a)(this,"Failure")}},a=class extends t{constructor(e){super(e.join(`
`));this.problems=e}problems;static{(0,_chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_0__.a)(this,"InputError")}},c=class n extends t{constructor(e,o,i){super(o,i);this.by=e}by;static{(0,_chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_0__.a)(this,"Interrupted")}while(e){return new n(this.by,`${this.message.replace(/\.$/,"")} while ${e}.`,this.fix)}};function g(n){return n instanceof AggregateError&&!n.message?n.errors.map(g).join("; "):n instanceof Error?n.message:String(n)}(0,_chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_0__.a)(g,"messageOf");var d=(0,_chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_0__.a)(n=>n instanceof t?n.fix:void 0,"fixOf");


/***/ }),

/***/ 3491:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __nccwpck_require__) => {

/* harmony export */ __nccwpck_require__.d(__webpack_exports__, {
/* harmony export */   a: () => (/* binding */ C),
/* harmony export */   b: () => (/* binding */ E),
/* harmony export */   c: () => (/* binding */ A),
/* harmony export */   d: () => (/* binding */ O),
/* harmony export */   e: () => (/* binding */ P)
/* harmony export */ });
/* harmony import */ var _chunk_DFUDN4FS_js__WEBPACK_IMPORTED_MODULE_0__ = __nccwpck_require__(772);
/* harmony import */ var _chunk_5HKH5LNM_js__WEBPACK_IMPORTED_MODULE_1__ = __nccwpck_require__(8184);
/* harmony import */ var _chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_2__ = __nccwpck_require__(1169);
/* harmony import */ var node_timers_promises__WEBPACK_IMPORTED_MODULE_3__ = __nccwpck_require__(8500);
var b=5500,v=6700;function C(e){return e==="passed"?0:e==="bad-input"?2:1}(0,_chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_2__.a)(C,"exitCodeOf");function E(){let e=new AbortController;for(let o of["SIGINT","SIGTERM"])process.on(o,()=>{e.abort(new _chunk_5HKH5LNM_js__WEBPACK_IMPORTED_MODULE_1__.c("cancellation",`The run was cancelled by ${o}.`)),setTimeout(()=>process.exit(1),v).unref()});return e.signal}(0,_chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_2__.a)(E,"cancelOnSignals");function A(){for(let e of[process.stdout,process.stderr])e.on("error",()=>{})}(0,_chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_2__.a)(A,"ignoreClosedOutput");async function O(e){await Promise.all([process.stdout,process.stderr].
map(o=>new Promise(n=>o.write("",n)))),process.exit(e)}(0,_chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_2__.a)(O,"exitWhenDrained");function x(e,o){return{phaseStarted:(0,_chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_2__.a)(n=>o.phaseStarted(n),"phaseStarted"),progress:(0,_chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_2__.a)(n=>o.progress(n),"progress"),phaseEnded(n){e.phases.push(n),o.phaseEnded(n)},finding(n){e.findings.push(n),o.finding(n)},change(n){e.changes.push(n),o.change(n)}}}(0,_chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_2__.a)(x,"alsoInto");async function P(e,o,n){let u=new _chunk_DFUDN4FS_js__WEBPACK_IMPORTED_MODULE_0__.a({kubemoor:e.version,...o},e.clock,e.listener),p=new AbortController,i=new AbortController,a=(0,_chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_2__.a)(()=>{},"giveUp"),l=new Promise(
t=>a=(0,_chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_2__.a)(s=>t(u.finish(s)),"giveUp")),f=(0,_chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_2__.a)(t=>{a({verdict:"failed",headline:"An unexpected error ended the run.",failure:{cause:(0,_chunk_5HKH5LNM_js__WEBPACK_IMPORTED_MODULE_1__.d)(t),fix:"Run it again. If it fails in the same way, report this as a bug in kubemoor."}}),p.abort(new _chunk_5HKH5LNM_js__WEBPACK_IMPORTED_MODULE_1__.c("cancellation","An unexpected error ended the run."))},"onCrash"),g=(0,_chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_2__.a)(()=>{let t={cause:(0,_chunk_5HKH5LNM_js__WEBPACK_IMPORTED_MODULE_1__.d)(e.cancelled.reason),fix:"Run it again: it goes on from where it stopped."};a({verdict:"cancelled",headline:"The run was cancelled with work still under way.",failure:t})},"onOverdu\
e"),h=(0,_chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_2__.a)(()=>{(0,node_timers_promises__WEBPACK_IMPORTED_MODULE_3__.setTimeout)(b,void 0,{signal:i.signal}).then(g,()=>{})},"onCancel");process.on("uncaughtException",f),e.cancelled.addEventListener("abort",h,{signal:i.signal});try{let t=AbortSignal.any([e.cancelled,p.signal]),s=n({...e,cancelled:t,listener:x(u.report,e.listener)});return await Promise.race([l,s])}catch(t){return f(t),await l}finally{i.abort()}}(0,_chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_2__.a)(P,"supervise");


/***/ }),

/***/ 772:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __nccwpck_require__) => {

/* harmony export */ __nccwpck_require__.d(__webpack_exports__, {
/* harmony export */   a: () => (/* binding */ n)
/* harmony export */ });
/* harmony import */ var _chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_0__ = __nccwpck_require__(1169);
var n=class{constructor(e,t,s){this.clock=t;this.listener=s;this.#e=t.now(),this.report={version:1,...e,verdict:"failed",headline:"The run did not finish.",startedAt:new Date(this.#e).toISOString(),seconds:0,phases:[],findings:[],changes:[],kept:[],smokeTests:[],requiredTags:[],requiredPolicies:[],clusters:[]}}clock;listener;static{(0,_chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_0__.a)(this,"Recorder")}report;#e;#t=new Set;async phase(e,t){let s=this.clock.now(),i={name:e,startSeconds:(s-this.#e)/1e3,seconds:0,ok:!1};this.report.phases.push(i),this.
listener.phaseStarted(e);try{let o=await t();return i.ok=!0,o}finally{i.seconds=(this.clock.now()-s)/1e3,this.listener.phaseEnded(i)}}progress(e){this.listener.progress(e)}findings(e){for(let t of e){let s=JSON.stringify([t.code,t.subject,t.cause]);this.#t.has(s)||(this.#t.add(s),this.report.findings.push(t),this.listener.finding(t))}}change(e){this.report.changes.push(e),this.listener.change(e)}keep(e){this.report.kept.push(e)}finish(e){return Object.assign(this.report,e,{seconds:(this.clock.now()-
this.#e)/1e3})}};


/***/ }),

/***/ 1176:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __nccwpck_require__) => {

/* harmony export */ __nccwpck_require__.d(__webpack_exports__, {
/* harmony export */   a: () => (/* binding */ i),
/* harmony export */   b: () => (/* binding */ o),
/* harmony export */   c: () => (/* binding */ s)
/* harmony export */ });
/* harmony import */ var _chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_0__ = __nccwpck_require__(1169);
var i={mainRan:"mainRan",target:"target"};function o(n,t){if(!(n.length>0||t.GITHUB_ACTIONS!=="true"))return t[`STATE_${i.mainRan}`]?"post":["INPUT_MODE","INPUT_CLUSTER-NAME","INPUT_KUBECONFIG"].some(e=>e in t)?"main":void 0}(0,_chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_0__.a)(o,"stepOf");function s(n){return Object.fromEntries(Object.entries(n).filter(([t])=>t.startsWith("INPUT_")).map(([t,e])=>[t.slice(6).toLowerCase(),e??""]))}(0,_chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_0__.a)(s,"givenInputs");


/***/ }),

/***/ 5789:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __nccwpck_require__) => {

/* harmony export */ __nccwpck_require__.d(__webpack_exports__, {
/* harmony export */   a: () => (/* binding */ t),
/* harmony export */   b: () => (/* binding */ c),
/* harmony export */   c: () => (/* binding */ l),
/* harmony export */   d: () => (/* binding */ g),
/* harmony export */   e: () => (/* binding */ f)
/* harmony export */ });
/* harmony import */ var _chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_0__ = __nccwpck_require__(1169);
/* harmony import */ var node_util__WEBPACK_IMPORTED_MODULE_1__ = __nccwpck_require__(7975);
var o=/\r\n|[\n\r\x0b\f\x85\u2028\u2029]/,t=/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu,p=new RegExp(`(?!\\n)${t.source}`,"gu");function i(n){return n.replace(/[^]/g,e=>`\\u${e.charCodeAt(0).toString(16).padStart(4,"0")}`)}(0,_chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_0__.a)(i,"unicodeEscape");function u(n){return n.replaceAll("##[","## [").replace(/^(\s*):(?=:)/,"$1: ")}(0,_chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_0__.a)(u,"disarm");function c(n){return n.split(o).map(e=>u((0,node_util__WEBPACK_IMPORTED_MODULE_1__.stripVTControlCharacters)(e).replaceAll("	","  ").replace(t,i)))}(0,_chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_0__.a)(c,"safeLines");function l(n){return c(n).join(" ")}(0,_chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_0__.a)(l,
"safeLine");function g(n){return JSON.stringify(n,void 0,2).replace(p,i).replaceAll("##[","##\\u005b")}(0,_chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_0__.a)(g,"safeJson");function f(n,e){return n.length<=e?n:`${n.slice(0,e-1).replace(/[\ud800-\udbff]$/,"")}\u2026`}(0,_chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_0__.a)(f,"shorten");


/***/ })

/******/ });
/************************************************************************/
/******/ // The module cache
/******/ var __webpack_module_cache__ = {};
/******/ 
/******/ // The require function
/******/ function __nccwpck_require__(moduleId) {
/******/ 	// Check if module is in cache
/******/ 	var cachedModule = __webpack_module_cache__[moduleId];
/******/ 	if (cachedModule !== undefined) {
/******/ 		return cachedModule.exports;
/******/ 	}
/******/ 	// Create a new module (and put it into the cache)
/******/ 	var module = __webpack_module_cache__[moduleId] = {
/******/ 		// no module.id needed
/******/ 		// no module.loaded needed
/******/ 		exports: {}
/******/ 	};
/******/ 
/******/ 	// Execute the module function
/******/ 	var threw = true;
/******/ 	try {
/******/ 		__webpack_modules__[moduleId](module, module.exports, __nccwpck_require__);
/******/ 		threw = false;
/******/ 	} finally {
/******/ 		if(threw) delete __webpack_module_cache__[moduleId];
/******/ 	}
/******/ 
/******/ 	// Return the exports of the module
/******/ 	return module.exports;
/******/ }
/******/ 
/******/ // expose the modules object (__webpack_modules__)
/******/ __nccwpck_require__.m = __webpack_modules__;
/******/ 
/************************************************************************/
/******/ /* webpack/runtime/asset-relocator-loader */
/******/ if (typeof __nccwpck_require__ !== 'undefined') __nccwpck_require__.ab = decodeURIComponent(new URL('.', import.meta.url).pathname).slice(import.meta.url.match(/^file:\/\/\/\w:/) ? 1 : 0, -1) + "/";
/******/ 
/******/ /* webpack/runtime/create fake namespace object */
/******/ (() => {
/******/ 	var getProto = Object.getPrototypeOf ? (obj) => (Object.getPrototypeOf(obj)) : (obj) => (obj.__proto__);
/******/ 	var leafPrototypes;
/******/ 	// create a fake namespace object
/******/ 	// mode & 1: value is a module id, require it
/******/ 	// mode & 2: merge all properties of value into the ns
/******/ 	// mode & 4: return value when already ns object
/******/ 	// mode & 16: return value when it's Promise-like
/******/ 	// mode & 8|1: behave like require
/******/ 	__nccwpck_require__.t = function(value, mode) {
/******/ 		if(mode & 1) value = this(value);
/******/ 		if(mode & 8) return value;
/******/ 		if(typeof value === 'object' && value) {
/******/ 			if((mode & 4) && value.__esModule) return value;
/******/ 			if((mode & 16) && typeof value.then === 'function') return value;
/******/ 		}
/******/ 		var ns = Object.create(null);
/******/ 		__nccwpck_require__.r(ns);
/******/ 		var def = {};
/******/ 		leafPrototypes = leafPrototypes || [null, getProto({}), getProto([]), getProto(getProto)];
/******/ 		for(var current = mode & 2 && value; typeof current == 'object' && !~leafPrototypes.indexOf(current); current = getProto(current)) {
/******/ 			Object.getOwnPropertyNames(current).forEach((key) => (def[key] = () => (value[key])));
/******/ 		}
/******/ 		def['default'] = () => (value);
/******/ 		__nccwpck_require__.d(ns, def);
/******/ 		return ns;
/******/ 	};
/******/ })();
/******/ 
/******/ /* webpack/runtime/define property getters */
/******/ (() => {
/******/ 	// define getter functions for harmony exports
/******/ 	__nccwpck_require__.d = (exports, definition) => {
/******/ 		for(var key in definition) {
/******/ 			if(__nccwpck_require__.o(definition, key) && !__nccwpck_require__.o(exports, key)) {
/******/ 				Object.defineProperty(exports, key, { enumerable: true, get: definition[key] });
/******/ 			}
/******/ 		}
/******/ 	};
/******/ })();
/******/ 
/******/ /* webpack/runtime/ensure chunk */
/******/ (() => {
/******/ 	__nccwpck_require__.f = {};
/******/ 	// This file contains only the entry chunk.
/******/ 	// The chunk loading function for additional chunks
/******/ 	__nccwpck_require__.e = (chunkId) => {
/******/ 		return Promise.all(Object.keys(__nccwpck_require__.f).reduce((promises, key) => {
/******/ 			__nccwpck_require__.f[key](chunkId, promises);
/******/ 			return promises;
/******/ 		}, []));
/******/ 	};
/******/ })();
/******/ 
/******/ /* webpack/runtime/get javascript chunk filename */
/******/ (() => {
/******/ 	// This function allow to reference async chunks
/******/ 	__nccwpck_require__.u = (chunkId) => {
/******/ 		// return url for filenames based on template
/******/ 		return "" + chunkId + ".index.js";
/******/ 	};
/******/ })();
/******/ 
/******/ /* webpack/runtime/hasOwnProperty shorthand */
/******/ (() => {
/******/ 	__nccwpck_require__.o = (obj, prop) => (Object.prototype.hasOwnProperty.call(obj, prop))
/******/ })();
/******/ 
/******/ /* webpack/runtime/make namespace object */
/******/ (() => {
/******/ 	// define __esModule on exports
/******/ 	__nccwpck_require__.r = (exports) => {
/******/ 		if(typeof Symbol !== 'undefined' && Symbol.toStringTag) {
/******/ 			Object.defineProperty(exports, Symbol.toStringTag, { value: 'Module' });
/******/ 		}
/******/ 		Object.defineProperty(exports, '__esModule', { value: true });
/******/ 	};
/******/ })();
/******/ 
/******/ /* webpack/runtime/import chunk loading */
/******/ (() => {
/******/ 	// no baseURI
/******/ 	
/******/ 	// object to store loaded and loading chunks
/******/ 	// undefined = chunk not loaded, null = chunk preloaded/prefetched
/******/ 	// [resolve, Promise] = chunk loading, 0 = chunk loaded
/******/ 	var installedChunks = {
/******/ 		792: 0
/******/ 	};
/******/ 	
/******/ 	var installChunk = (data) => {
/******/ 		var {ids, modules, runtime} = data;
/******/ 		// add "modules" to the modules object,
/******/ 		// then flag all "ids" as loaded and fire callback
/******/ 		var moduleId, chunkId, i = 0;
/******/ 		for(moduleId in modules) {
/******/ 			if(__nccwpck_require__.o(modules, moduleId)) {
/******/ 				__nccwpck_require__.m[moduleId] = modules[moduleId];
/******/ 			}
/******/ 		}
/******/ 		if(runtime) runtime(__nccwpck_require__);
/******/ 		for(;i < ids.length; i++) {
/******/ 			chunkId = ids[i];
/******/ 			if(__nccwpck_require__.o(installedChunks, chunkId) && installedChunks[chunkId]) {
/******/ 				installedChunks[chunkId][0]();
/******/ 			}
/******/ 			installedChunks[ids[i]] = 0;
/******/ 		}
/******/ 	
/******/ 	}
/******/ 	
/******/ 	__nccwpck_require__.f.j = (chunkId, promises) => {
/******/ 			// import() chunk loading for javascript
/******/ 			var installedChunkData = __nccwpck_require__.o(installedChunks, chunkId) ? installedChunks[chunkId] : undefined;
/******/ 			if(installedChunkData !== 0) { // 0 means "already installed".
/******/ 	
/******/ 				// a Promise means "currently loading".
/******/ 				if(installedChunkData) {
/******/ 					promises.push(installedChunkData[1]);
/******/ 				} else {
/******/ 					if(true) { // all chunks have JS
/******/ 						// setup Promise in chunk cache
/******/ 						var promise = import("./" + __nccwpck_require__.u(chunkId)).then(installChunk, (e) => {
/******/ 							if(installedChunks[chunkId] !== 0) installedChunks[chunkId] = undefined;
/******/ 							throw e;
/******/ 						});
/******/ 						var promise = Promise.race([promise, new Promise((resolve) => (installedChunkData = installedChunks[chunkId] = [resolve]))])
/******/ 						promises.push(installedChunkData[1] = promise);
/******/ 					}
/******/ 				}
/******/ 			}
/******/ 	};
/******/ 	
/******/ 	// no prefetching
/******/ 	
/******/ 	// no preloaded
/******/ 	
/******/ 	// no external install chunk
/******/ 	
/******/ 	// no on chunks loaded
/******/ })();
/******/ 
/************************************************************************/
var __webpack_exports__ = {};

// EXTERNAL MODULE: ./chunk-DOIHOOGM.js
var chunk_DOIHOOGM = __nccwpck_require__(1176);
// EXTERNAL MODULE: ./chunk-7AY7IBDB.js
var chunk_7AY7IBDB = __nccwpck_require__(3491);
// EXTERNAL MODULE: ./chunk-DFUDN4FS.js
var chunk_DFUDN4FS = __nccwpck_require__(772);
// EXTERNAL MODULE: ./chunk-ZB5QK5S2.js
var chunk_ZB5QK5S2 = __nccwpck_require__(5789);
// EXTERNAL MODULE: ./chunk-5HKH5LNM.js
var chunk_5HKH5LNM = __nccwpck_require__(8184);
// EXTERNAL MODULE: ./chunk-34DEBB7T.js
var chunk_34DEBB7T = __nccwpck_require__(1169);
;// CONCATENATED MODULE: external "node:v8"
const external_node_v8_namespaceObject = __WEBPACK_EXTERNAL_createRequire(import.meta.url)("node:v8");
;// CONCATENATED MODULE: ./index.js
var o={name:"kubemoor",version:"1.0.0"};async function c(r){let n=(0,chunk_DOIHOOGM.b)(r,process.env);return n?(await Promise.all(/* import() */[__nccwpck_require__.e(213), __nccwpck_require__.e(78), __nccwpck_require__.e(644), __nccwpck_require__.e(917)]).then(__nccwpck_require__.bind(__nccwpck_require__, 8917))).runAction(n,o.version):(await Promise.all(/* import() */[__nccwpck_require__.e(644), __nccwpck_require__.e(485)]).then(__nccwpck_require__.bind(__nccwpck_require__, 8485))).runCommand(r,o.version)}(0,chunk_34DEBB7T.a)(c,"main");(0,chunk_7AY7IBDB.c)();(0,external_node_v8_namespaceObject.setFlagsFromString)("--semi-space-growth-factor=1");(0,external_node_v8_namespaceObject.setFlagsFromString)("--heap-growing-percent=100");process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED??="true";process.exitCode=1;c(process.argv.slice(2)).then(chunk_7AY7IBDB.d,r=>(console.error(`kubemoor failed: ${(0,chunk_ZB5QK5S2.c)((0,chunk_5HKH5LNM.d)(r))}`),(0,chunk_7AY7IBDB.d)(1)));

